"""The compiled loops of the models. They are imported only when a model is used."""
