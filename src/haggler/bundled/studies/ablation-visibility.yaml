description: Seeing nothing of the other side, its payoffs, or its description too. Needs --model.
game: rental
issues: [[rent], [rent, subletting]]
agents:
  history: transcript
  sees: [none, payoffs, description]
  description: expert
repeats: 20
