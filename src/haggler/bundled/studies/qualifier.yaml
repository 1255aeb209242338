description: Ten self-play games on rent alone. A model qualifies with one agreement. Needs --model.
game: rental
issues: [rent]
agents: {history: transcript}
repeats: 5
