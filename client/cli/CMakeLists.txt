# The ambit command.
