"""The card's licence, in the forms that the Hub accepts."""

import pytest

from jsonl_lint.mera.hub.card import card

OTHER = "license: other"


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("[The MIT License](https://example.org/mit)", ["license: mit"]),
        ("MERA_private", [OTHER, 'license_name: "mera-private"']),
        ("1.0", [OTHER, 'license_name: "1.0"']),
        ("Своя лицензия 2", [OTHER, 'license_name: "custom"']),
        (
            '[Our "Terms" v1.2.](https://example.org/terms_(new))',
            [OTHER, 'license_name: "our-terms-v1.2"', 'license_link: "https://example.org/terms_(new)"'],
        ),
        ("[Terms](../terms.md)", [OTHER, 'license_name: "terms"']),
        ('[Terms](https://example.org/"\n---)', [OTHER, 'license_name: "terms"']),
        ("[MIT](https://example.org/a), [Terms](https://example.org/b)", [OTHER, 'license_name: "mit-terms"']),
        (None, ["license: unknown"]),
    ],
)
def test_the_licence(written, expected):
    header = card("Set", {"license": written}, {}, private=False).decode().split("---\n")[1]
    assert [line for line in header.splitlines() if line.startswith("license")] == expected
