from collections import Counter

from mcap.reader import make_reader
from rosbags.highlevel import AnyReader

from tank_trials.bags.reader import Bag


def test_rosbags_reads_and_decodes_all_that_we_do(plume_run):
    ours = Counter(channel.topic for channel, _, _ in Bag(plume_run.bag).records())
    with AnyReader([plume_run.bag]) as reader:
        theirs = Counter(
            connection.topic
            for connection, _, payload in reader.messages()
            if reader.deserialize(payload, connection.msgtype)
        )
    assert theirs == ours
    assert ours["/carl1/pressures"] == 4500


def test_each_channel_carries_the_hash_of_the_definition_beside_it(plume_run):
    with AnyReader([plume_run.bag]) as reader, (plume_run.bag / "bag_0.mcap").open("rb") as file:
        summary = make_reader(file, validate_crcs=True).get_summary()
        assert len(summary.channels) >= 10
        for channel in summary.channels.values():
            expected = reader.typestore.hash_rihs01(summary.schemas[channel.schema_id].name)
            assert channel.metadata["topic_type_hash"] == expected


def test_a_whole_recording_has_nothing_to_report(plume_run):
    bag = Bag(plume_run.bag)
    assert list(bag.records([])) == []
    assert (bag.lost, bag.notices) == ({}, [])
