description: Being told that one is an expert or an awful negotiator. Needs --model.
game: rental
issues: [[rent], [rent, subletting]]
agents:
  history: transcript
landlord: {description: [representative, expert, awful]}
tenant: {description: [representative, expert, awful]}
repeats: 20
