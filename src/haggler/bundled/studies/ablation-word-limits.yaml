description: Notes and messages of 32, 64 or 128 words. Needs --model.
game: rental
issues: [[rent], [rent, subletting]]
agents:
  history: transcript
  note_words: [32, 64, 128]
  message_words: [32, 64, 128]
repeats: 20
