description: Which of its own notes an agent sees when it writes a note or a message. Needs --model.
game: rental
issues: [[rent], [rent, subletting]]
agents:
  history: transcript
  notes_for_note: [none, last, all]
  notes_for_message: [none, last, all]
repeats: 20
