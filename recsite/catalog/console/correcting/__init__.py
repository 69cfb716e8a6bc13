"""The pages on which an owner looks at single products and reviews, and corrects them."""
