description: With and without the round number in the prompt. Needs --model.
game: rental
issues: [[rent], [rent, subletting]]
agents:
  history: transcript
  show_rounds: [true, false]
repeats: 20
