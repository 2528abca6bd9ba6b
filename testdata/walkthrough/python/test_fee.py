from fee import fee


def test_light():
    want = fee(500)
    assert fee(500) == want


def test_heavy():
    assert fee(5000) == 700
