description: Which messages an agent sees when it writes a note or a message. Needs --model.
game: rental
issues: [[rent], [rent, subletting]]
agents:
  history: transcript
  messages_for_note: [none, last, all]
  messages_for_message: [none, last, all]
repeats: 20
