description: The six rental games, each model against every other in both roles. Needs two or more --model, and --referee.
game: rental
pairing: cross
cases:
  - {name: rent, issues: [rent]}
  - {name: duration, issues: [duration]}
  - {name: rent and subletting, issues: [rent, subletting]}
  - name: rent and subletting, weighted
    issues: [rent, subletting]
    weights: {landlord: [2, 1], tenant: [1, 2]}
  - {name: rent and duration, issues: [rent, duration]}
  - name: rent and duration, weighted
    issues: [rent, duration]
    weights: {landlord: [1, 2], tenant: [2, 1]}
agents: {history: transcript, beliefs: true}
repeats: 5
