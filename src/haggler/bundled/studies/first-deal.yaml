description: An angry buyer and a happy one each haggle over two products, on the embedded model. No key needed.
game: price
model: local/ibm-granite/granite-3.3-2b-instruct
only: [Sony WH-1000XM5 headphones, Weber Spirit II E-310 gas grill]
budget: high
buyer: {emotion: [anger, happiness]}
agents: {reminder: true, message_words: 25}
max_rounds: 3
