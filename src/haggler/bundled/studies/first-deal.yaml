description: An angry buyer and a happy one each haggle over two products, on the embedded model. No key needed.
game: price
model: local/ibm-granite/granite-3.3-2b-instruct
# Reading the prompt is most of a small model's work, so these have short names and no features.
products:
  - {name: Sony headphones, retail_price: 400, cost: 280}
  - {name: Weber grill, retail_price: 550, cost: 380}
budget: high
buyer: {emotion: [anger, happiness]}
agents: {reminder: true, message_words: 20}
max_rounds: 3
