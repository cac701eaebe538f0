import re

import pytest
from lxml import etree

from ingest.formats.equations import mathml_equation, office_equation


@pytest.mark.parametrize(
    ("office", "mathml", "text"),
    [
        ("[2]<f><num>[1]</num><den>[4]</den></f>", "[2]<mfrac>[1][4]</mfrac>", "2 1/4"),
        ("<f><num>[a][+][b]</num><den>[2]</den></f>", "<mfrac><mrow>[a][+][b]</mrow>[2]</mfrac>", "(a+b)/2"),
        ("<f><num>[1]</num><den>[a][b]</den></f>", "<mfrac>[1]<mrow>[a][b]</mrow></mfrac>", "1/(ab)"),
        ("<sSup><e>[10]</e><sup>[4]</sup></sSup>[5]", "<msup>[10][4]</msup>[5]", "10^4 5"),
        ("<sSubSup><e>[𝑥]</e><sub>[i]</sub><sup>[2]</sup></sSubSup>", "<msubsup>[x][i][2]</msubsup>", "x_i^2"),
        ("<rad><deg>[3]</deg><e>[8]</e></rad>", "<mroot>[8][3]</mroot>", "8^(1/3)"),
        ("<rad><deg/><e>[n][+][1]</e></rad>", "<msqrt>[n][+][1]</msqrt>", "√(n+1)"),
        ("<d><e>[a]</e></d>", "<semantics><mfenced>[a]</mfenced><annotation>left(a</annotation></semantics>", "(a)"),
        (
            '<nary><naryPr><chr val="∑"/></naryPr><sub>[i=1]</sub><sup>[n]</sup><e>[i]</e></nary>',
            "<munderover>[∑][i=1][n]</munderover>[i]",
            "∑_(i=1)^n i",
        ),
        ("<del>[9]</del><r><rPr><strike/></rPr><t>8</t></r>[7]", "<mphantom>[9]</mphantom>[7]", "7"),
    ],
)
def test_both_notations_give_one_line(office, mathml, text):
    def element(source, token):
        return etree.fromstring("<math>" + re.sub(r"\[(.*?)]", token, source) + "</math>")

    assert office_equation(element(office, r"<r><t>\1</t></r>")) == text
    assert mathml_equation(element(mathml, r"<mi>\1</mi>")) == text
