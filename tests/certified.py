from exactqif import check


def certified(result):
    """The result, once the independent checker has accepted its certificate."""
    checked = check(result.certificate)
    assert checked, checked.reason
    return result
