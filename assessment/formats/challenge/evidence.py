"""GO's evidence codes, and the ECO terms that stand for them in GPAD."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from assessment.scoring.protocol import WIDE_EVIDENCE

# The numbers of ECO terms, from the Evidence and Conclusion Ontology's gaf-eco-mapping-derived.txt.
# Of the many kinds of IEA, only the common ones are here.
_ECO_NUMBERS = {
    "EXP": """269 278 288 1043 1146-1147 1149 1160 1169 1171 1177 1184 1186 1189 1228 1230 1236-1238
        1240 1250-1253 1255 1257-1260 1265 1270 1272-1273 1567 1582 1588 1594 1600 1808 1832 1835
        5523 5527 5581 5586 5613 5629 5642 5645 5660-5661 5666 5670 5674 5676 5802 5804 6033 6054
        6165 6168 6196 6198 6200 6202 6204 6206 6210 6212 6214 6220 6222 6228 6236 6245 6275 6283
        6285 6287 6289 6299 6311 6313 6315 6317 7062 7064 7066 7068 7076 7078 7080 7082 7093 7095
        7101 7110 7116 7120-7121 7125-7128 7130-7131 7133-7138 7141 7150 7156 7164 7184 7191 7634
        7680 7728 7730-7742""",
    "IDA": """314 274 1138-1145 1148 1153-1159 1162-1163 1165-1166 1172-1174 1176 1185 1187
        1190-1222 1231-1235 1239 1241 1243 1246 1248-1249 1254 1256 1261 1263-1264 1267-1268 1271
        1576 1579 5501 5579-5580 5589-5590 5592 5595 5597 5601 5614 5632 5638 5801 6003-6006 6013
        6015 6021 6023 6025 6027 6029 6031 6035 6037 6039 6041-6042 6044 6046 6048 6061-6062 6064
        6067 6071 6073 6208 6224 6226 6230 6232 6234 6281 6291 6301 6305 6307 6319 6323 6325 7016
        7018 7036 7038 7040 7042 7044 7046 7048 7050 7052 7054 7056 7058 7060 7070 7072 7084 7086
        7100 7102-7104 7106-7109 7111-7115 7119 7122-7123 7142-7143 7146-7149 7151 7157 7159
        7169-7182 7185-7188 7192 7632 7684-7704 7707-7727 7846 7849""",
    "IPI": """353 1150-1152 1164 1170 1180-1181 1183 1188 1226-1227 1229 1242 1244-1245 1269 1807
        5620 5626-5627 5631 5634 5640 5643-5644 5647 5652 5656 5669 5805 6007-6009 6011 6030
        6074-6090 6277 6293 6295 6297 6303 6309 6321 6327 6329 7009 7020 7022 7024 7026 7028 7030
        7032 7034 7074 7129 7706""",
    "IMP": """315 1161 1167-1168 1175 1179 1224-1225 1247 1266 1585 1844 5530 5667-5668 6049-6052
        6063 6099 6101 7089 7092 7117-7118 7160-7163 7165-7168""",
    "IGI": "316 6091-6097",
    "IEP": """270 272-273 275-277 279 281-285 287 289-291 346 349 351 1182 1570 1838 1841 5615-5617
        5633 5636 5641 5648 5653 5657 5672 6002 6068 6170 6174 6241 6243 7087 7144-7145 7154-7155
        7682""",
    "TAS": "304 6017",
    "IC": "305-306 6019 7752-7763",
    "HTP": "6056 6059",
    "HDA": "7005",
    "HMP": "7001",
    "HGI": "7003",
    "HEP": "7007",
    "IBA": "318",
    "IBD": "319",
    "IKR": "320",
    "IRD": "321",
    "ISS": "250",
    "ISO": "266",
    "ISA": "247 30-32 329-330 5556 5558 5560 5654 7152 7749",
    "ISM": "255 257 260 262 264 5622 5624 5649 5658 5662",
    "IGC": "317 354",
    "RCA": "245 7652 7659 7666",
    "NAS": "303",
    "ND": "307",
    "IEA": "501 256 259 265 313 322-323 363-364 366 7322 7669",
}
_CODES = {*WIDE_EVIDENCE, *_ECO_NUMBERS, "NR", "PCS", "ICE"}  # the last two are HPO's
_BY_ECO = {
    f"ECO:{number:07d}": code
    for code, spans in _ECO_NUMBERS.items()
    for span in spans.split()
    for number in range(int(span.partition("-")[0]), int(span.rpartition("-")[2]) + 1)
}


@dataclass(frozen=True)
class ElectronicCodes:
    """Every code but a protocol's own and ND, which says that nothing is known."""

    accepted: Sequence[str]

    def __contains__(self, code: object) -> bool:
        return code not in (*self.accepted, "ND")


def evidence_code(cell: str) -> str:
    """`IDA` for `ida`, `IDA:UniProtKB` or `ECO:0000314`. An unlisted ECO term stays."""
    typed = cell.strip(" \t\r\"'").upper()
    return _BY_ECO.get(typed, typed) if typed.startswith("ECO:") else typed.partition(":")[0]


def known_evidence_code(cell: str) -> str | None:
    """A list of codes is known too, so that its column is not overlooked. It is never accepted."""
    code = evidence_code(cell)
    is_known = re.split("[,;|]", code)[0] in _CODES or re.fullmatch(r"ECO:\d+", code)
    return code if is_known else None
