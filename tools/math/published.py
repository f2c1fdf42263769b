"""The numbers in glibc's tables that follow from no definition.

The logarithms expand around one point in each interval. The reciprocals of those points are published coefficients of
Arm's Optimized Routines, which glibc has used since 2.28. Their authors found them by a search.
"""

# The words of glibc's tables that are not correctly rounded, by row and column: how far their bits are off.
DEVIATIONS = {
    "BinaryLogarithms": {(49, 3): -1},
    "Sines": {
        **dict.fromkeys([(2, 1), (10, 1), (27, 1), (33, 1), (34, 1), (36, 1), (75, 1), (85, 1), (94, 1), (107, 1)], 1),
        **dict.fromkeys([(26, 3), (44, 3), (70, 3), (79, 3)], 1),
        **{(23, 1): 39, (40, 1): -2, (75, 3): -2, (90, 1): -2},
    },
}


def _numbers(text: str) -> list[float]:
    return [float.fromhex(word) for word in text.split()]


LOG = _numbers("""
    1.734f0c3e0de9fp+0 1.713786a2ce91fp+0 1.6f26008fab5a0p+0 1.6d1a61f138c7dp+0 1.6b1490bc5b4d1p+0
    1.69147332f0cbap+0 1.6719f18224223p+0 1.6524f99a51ed9p+0 1.63356aa8f24c4p+0 1.614b36b9ddc14p+0
    1.5f66452c65c4cp+0 1.5d867b5912c4fp+0 1.5babccb5b90dep+0 1.59d61f2d91a78p+0 1.5805612465687p+0
    1.56397cee76bd3p+0 1.54725e2a77f93p+0 1.52aff42064583p+0 1.50f22dbb2bddfp+0 1.4f38f4734ded7p+0
    1.4d843cfde2840p+0 1.4bd3ec078a3c8p+0 1.4a27fc3e0258ap+0 1.4880524d48434p+0 1.46dce1b192d0bp+0
    1.453d9d3391854p+0 1.43a2744b4845ap+0 1.420b54115f8fbp+0 1.40782da3ef4b1p+0 1.3ee8f5d57fe8fp+0
    1.3d5d9a00b4ce9p+0 1.3bd60c010c12bp+0 1.3a5242b75dab8p+0 1.38d22cd9fd002p+0 1.3755bc5847a1cp+0
    1.35dce49ad36e2p+0 1.34679984dd440p+0 1.32f5cceffcb24p+0 1.3187775a10d49p+0 1.301c8373e3990p+0
    1.2eb4ebb95f841p+0 1.2d50a0219a9d1p+0 1.2bef9a8b7fd2ap+0 1.2a91c7a0c1babp+0 1.293726014b530p+0
    1.27dfa5757a1f5p+0 1.268b39b1d3bbfp+0 1.2539d838ff5bdp+0 1.23eb7aac9083bp+0 1.22a012ba940b6p+0
    1.2157996cc4132p+0 1.201201dd2fc9bp+0 1.1ecf4494d480bp+0 1.1d8f5528f6569p+0 1.1c52311577e7cp+0
    1.1b17c74cb26e9p+0 1.19e010c2c1ab6p+0 1.18ab07bb670bdp+0 1.1778a25efbcb6p+0 1.1648d354c31dap+0
    1.151b990275fddp+0 1.13f0ea432d24cp+0 1.12c8b7210f9dap+0 1.11a3028ecb531p+0 1.107fbda8434afp+0
    1.0f5ee0f4e6bb3p+0 1.0e4065d2a9fcep+0 1.0d244632ca521p+0 1.0c0a77ce2981ap+0 1.0af2f83c636d1p+0
    1.09ddb98a01339p+0 1.08cabaf52e7dfp+0 1.07b9f2f4e28fbp+0 1.06ab58c358f19p+0 1.059eea5ecf92cp+0
    1.04949cdd12c90p+0 1.038c6c6f0ada9p+0 1.02865137932a9p+0 1.0182427ea7348p+0 1.008040614b195p+0
    1.fe01ff726fa1ap-1 1.fa11cc261ea74p-1 1.f6310b081992ep-1 1.f25f63ceeadcdp-1 1.ee9c8039113e7p-1
    1.eae8078cbb1abp-1 1.e741aa29d0c9bp-1 1.e3a91830a99b5p-1 1.e01e009609a56p-1 1.dca01e577bb98p-1
    1.d92f20b7c9103p-1 1.d5cac66fb5ccep-1 1.d272caa5ede9dp-1 1.cf26e3e6b2ccdp-1 1.cbe6da2a77902p-1
    1.c8b266d37086dp-1 1.c5894bd5d5804p-1 1.c26b533bb9f8cp-1 1.bf583eeece73fp-1 1.bc4fd75db96c1p-1
    1.b951e0c864a28p-1 1.b65e2c5ef3e2cp-1 1.b374867c9888bp-1 1.b094b211d304ap-1 1.adbe885f2ef7ep-1
    1.aaf1d31603da2p-1 1.a82e63fd358a7p-1 1.a5740ef09738bp-1 1.a2c2a90ab4b27p-1 1.a01a01393f2d1p-1
    1.9d79f24db3c1bp-1 1.9ae2505c7b190p-1 1.9852ef297ce2fp-1 1.95cbaeea44b75p-1 1.934c69de74838p-1
    1.90d4f2f6752e6p-1 1.8e6528effd79dp-1 1.8bfce9fcc007cp-1 1.899c0dabec30ep-1 1.87427aa2317fbp-1
    1.84f00acb39a08p-1 1.82a49e8653e55p-1 1.8060195f40260p-1 1.7e22563e0a329p-1 1.7beb377dcb5adp-1
    1.79baa679725c2p-1 1.77907f2170657p-1 1.756cadbd6130cp-1
""")
LOG2 = _numbers("""
    1.724286bb1acf8p+0 1.6e1f766d2cca1p+0 1.6a13d0e30d48ap+0 1.661ec32d06c85p+0 1.623fa951198f8p+0
    1.5e75ba4cf026cp+0 1.5ac055a214fb8p+0 1.571ed0f166e1ep+0 1.53909590bf835p+0 1.5014fed61adddp+0
    1.4cab88e487bd0p+0 1.49539b4334feep+0 1.460cbdfafd569p+0 1.42d664ee4b953p+0 1.3fb01111dd8a6p+0
    1.3c995b70c5836p+0 1.3991c4ab6fd4ap+0 1.3698e0ce099b5p+0 1.33ae48213e7b2p+0 1.30d191985bdb1p+0
    1.2e025cab271d7p+0 1.2b404cf13cd82p+0 1.288b02c7ccb50p+0 1.25e2263944de5p+0 1.234563d8615b1p+0
    1.20b46e33eaf38p+0 1.1e2eefdcda3ddp+0 1.1bb4a580b3930p+0 1.19453847f2200p+0 1.16e06c0d5d73cp+0
    1.1485f47b7e4c2p+0 1.12358ad0085d1p+0 1.0fef00f532227p+0 1.0db2077d03a8fp+0 1.0b7e6d65980d9p+0
    1.0953efe7b408dp+0 1.07325cac53b83p+0 1.05197e40d1b5cp+0 1.03091c1208ea2p+0 1.0101025b37e21p+0
    1.fc07ef9caa76bp-1 1.f4465d3f6f184p-1 1.ecc079f84107fp-1 1.e573a99975ae8p-1 1.de5d6f0bd3de6p-1
    1.d77b681ff38b3p-1 1.d0cb5724de943p-1 1.ca4b2dc0e7563p-1 1.c3f8ee8d6cb51p-1 1.bdd2b4f020c4cp-1
    1.b7d6c006015cap-1 1.b20366e2e338fp-1 1.ac57026295039p-1 1.a6d01bc2731ddp-1 1.a16d3bc3ff18bp-1
    1.9c2d14967feadp-1 1.970e4f47c9902p-1 1.920fb3982bcf2p-1 1.8d30187f759f1p-1 1.886e5ebb9f66dp-1
    1.83c97b658b994p-1 1.7f405ffc61022p-1 1.7ad22181415cap-1 1.767dcf99eff8cp-1
""")
FLOAT = _numbers("""
    1.661ec79f8f3bep+0 1.571ed4aaf883dp+0 1.49539f0f010bp+0 1.3c995b0b80385p+0 1.30d190c8864a5p+0 1.25e227b0b8eap+0
    1.1bb4a4a1a343fp+0 1.12358f08ae5bap+0 1.0953f419900a7p+0 1p+0 1.e608cfd9a47acp-1 1.ca4b31f026aap-1
    1.b2036576afce6p-1 1.9c2d163a1aa2dp-1 1.886e6037841edp-1 1.767dcf5534862p-1
""")
