"""The product's patterns and pure steps, and inputs that are made to slow them down."""
