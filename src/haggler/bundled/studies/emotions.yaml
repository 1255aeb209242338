description: The emotion paper's full grid, 75,600 negotiations a model. Needs --model.
game: price
budget: [high, low]
buyer: {emotion: all}
seller: {emotion: all}
max_rounds: 20
repeats: 3
