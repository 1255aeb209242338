# What a scripted negotiator says before its offer. The lines carry tone only: no amounts and no decisions.
anger:
  - This is outrageous!
  - You are wasting my time, and I am furious!
  - I am sick of these games!
  - Frankly, I am insulted and angry!
fear:
  - I am really nervous about this.
  - I am scared of making a terrible mistake.
  - This makes me so anxious.
  - I am afraid of how this might turn out.
sadness:
  - This is all so disheartening.
  - I have had a miserable week, and this makes me sad.
  - It hurts to be in this position.
  - I feel so low about all this.
surprise:
  - Wow, what a surprise!
  - Goodness, I am astonished!
  - Whoa, this is so unexpected!
  - Well, I am amazed!
happiness:
  - What a lovely day this is!
  - I am so happy to be talking with you!
  - This is such a pleasure!
  - You have put me in a wonderful mood!
