description: The history as chat turns, or as one transcript. Needs --model.
game: rental
issues: [[rent], [rent, subletting]]
agents:
  history: [chat, transcript]
repeats: 20
