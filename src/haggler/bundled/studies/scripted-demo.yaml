description: Scripted strategies against each other. No model, no download, a few seconds.
game: price
sample: 40
budget: [high, low]
buyer: {model: [scripted/boulware, scripted/linear, scripted/conceder]}
seller: {model: [scripted/tit-for-tat, scripted/linear, scripted/hardliner]}
max_rounds: 10
