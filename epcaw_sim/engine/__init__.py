"""The batched step: a Decision in; Views, observations and a Frame out."""
