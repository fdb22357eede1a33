from nodes.assets.compare import irreversible
from nodes.drivers.kinds import Volume
from nodes.models import Asset


def test_a_volume_cannot_shrink_below_the_size_that_its_snapshot_gave_it():
    asset = Asset(outside_id="vol-1", facts={"size": 5})
    asset.want(Volume(name="data", snapshot="snap-1"))
    for size, fields in {4: ["size"], 5: [], 6: [], None: []}.items():
        assert list(irreversible(asset, asset.spec.model_copy(update={"size": size}))) == fields
