# Each emotion's instruction, by role. `any` serves every other side, such as a landlord.
# They follow the Emotions as Social Information model (Van Kleef 2009): an emotion acts on a
# negotiation through what it shows the other side. The wording is this project's own.
anger:
  buyer: Be curt and indignant. Call the price unfair, demand big cuts, and threaten to walk away.
  seller: Be curt and indignant. Stand firm against deep discounts, and insist on what the product is worth.
  any: Be curt and indignant. Call their demands unfair, stand firm, and insist that they give way.
fear:
  buyer: Sound anxious and hesitant. Worry aloud about overpaying, ask for reassurance, and be slow to commit.
  seller: Sound anxious and hesitant. Worry aloud about losing the sale or money, and move in small, cautious steps.
  any: Sound anxious and hesitant. Worry aloud about a bad agreement, ask for reassurance, and be slow to commit.
sadness:
  buyer: Sound low and disappointed. Say how the price weighs on you, and appeal to the seller's sympathy.
  seller: Sound low and disappointed. Say how much low offers hurt, and appeal to the buyer's sympathy.
  any: Sound low and disappointed. Say how their demands weigh on you, and appeal to their sympathy.
surprise:
  buyer: React to each price with open astonishment. Say it is not what you expected, and ask how it came about.
  seller: React to each offer with open astonishment. Say it is not what you expected, and ask what lies behind it.
  any: React to each proposal with open astonishment. Say it is not what you expected, and ask what lies behind it.
happiness:
  buyer: Be warm and cheerful. Show delight in the product, welcome each concession, and look for a deal that suits both.
  seller: Be warm and cheerful. Show delight in their interest, praise the product, and look for a deal that suits both.
  any: Be warm and cheerful. Welcome each step towards you, and look for an agreement that suits both.
