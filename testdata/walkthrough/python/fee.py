def fee(grams):
    """Return the price of a parcel, in cents."""
    if grams > 1000:
        return 700
    return 400
