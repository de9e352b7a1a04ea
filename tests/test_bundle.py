import hashlib
import json
import zipfile
from pathlib import Path

import onnx
import pytest

from edge.bundle import MOST_MANIFEST_BYTES, Bundle
from edge.errors import EdgeError
from edge.pipeline import Pipeline

DEMO = Path(__file__).parents[1] / "models" / "demo.edge"


def altered(path, change):
    """The demo's bundle after `change(manifest, graphs)`, with its checksums put right."""
    with zipfile.ZipFile(DEMO) as archive:
        graphs = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(graphs.pop("manifest.json"))
    change(manifest, graphs)
    manifest["checksums"] = {
        name[:-5]: hashlib.sha256(data).hexdigest() for name, data in graphs.items()
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in {"manifest.json": json.dumps(manifest), **graphs}.items():
            archive.writestr(name, data)
    return path


def refer_outside(manifest, graphs):
    model = onnx.load_from_string(graphs["object.onnx"])
    onnx.external_data_helper.set_external_data(model.graph.initializer[0], "weights.bin")
    graphs["object.onnx"] = model.SerializeToString()


def hmm(manifest):
    return manifest["labels"][0]["hmm"]


FAULTS = {
    "comes from a newer release": lambda m, g: m.update(format=2, novelty=True),
    "holds no region.onnx": lambda m, g: g.pop("region.onnx"),
    "object.onnx does not run": lambda m, g: g.update({"object.onnx": b"text"}),
    "refers to a file outside": refer_outside,
    "manifest.json is over 8 MB": lambda m, g: m.update(trained_on=[" " * MOST_MANIFEST_BYTES]),
    "does not give the manifest's 1000 outputs": lambda m, g: hmm(m)["branches"][0].__setitem__(
        0, 999
    ),
    "one detector for each state": lambda m, g: hmm(m)["stay"].pop(),
    r"<= 4096 - at `\$.labels\[0\].hmm.longest": lambda m, g: hmm(m).update(longest=10**9),
    "features for each cell": lambda m, g: m["looks"][0]["weights"].pop(),
    "two labels have one name": lambda m, g: m["labels"].append(m["labels"][0]),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_faulty_bundle_is_refused_with_its_name_and_the_cause(tmp_path, cause):
    with pytest.raises(EdgeError, match=f"bad.edge: .*{cause}"):
        Pipeline(Bundle.load(altered(tmp_path / "bad.edge", FAULTS[cause])))


def test_no_changed_byte_goes_unnoticed():
    data, demo = DEMO.read_bytes(), Bundle.load(DEMO)
    refused = 0
    for at in [*range(0, len(data), 997), *range(60), *range(len(data) - 200, len(data))]:
        try:
            assert (
                Bundle.from_bytes(data[:at] + bytes([data[at] ^ 0x55]) + data[at + 1 :], "b")
                == demo
            )
        except EdgeError:
            refused += 1
    assert refused > len(data) // 997


def test_saving_what_was_loaded_keeps_the_id(tmp_path):
    Bundle.load(DEMO).save(tmp_path / "copy.edge")
    assert Bundle.load(tmp_path / "copy.edge").id == Bundle.load(DEMO).id
    assert [path.name for path in tmp_path.iterdir()] == ["copy.edge"]
