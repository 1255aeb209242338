description: The same grid with each emotion's label but not its instruction. Needs --model.
game: price
budget: [high, low]
buyer: {emotion: all}
seller: {emotion: all}
agents: {label_only: true}
max_rounds: 20
repeats: 3
