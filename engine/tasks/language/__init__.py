"""Language modelling: each token is predicted from those before it."""
