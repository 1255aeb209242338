description: One to four issues at once. Needs --model.
game: rental
issues:
  - [rent]
  - [rent, subletting]
  - [rent, subletting, deposit]
  - [rent, subletting, deposit, duration]
agents:
  history: transcript
repeats: 20
