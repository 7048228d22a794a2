// Prints each message of an MCAP file as a line of JSON, read through its index as Foxglove does.
const { readFileSync } = require("node:fs");
const { parse } = require("@foxglove/rosmsg");
const { MessageReader } = require("@foxglove/rosmsg2-serialization");
const { McapIndexedReader } = require("@mcap/core");
const { decompress } = require("fzstd");

function plain(_, value) {
  if (ArrayBuffer.isView(value)) return Array.from(value);
  if (typeof value === "bigint") return { digits: String(value) };
  return typeof value === "number" && !Number.isFinite(value) ? String(value) : value;
}

async function main(path) {
  const file = new Uint8Array(readFileSync(path));
  const bag = await McapIndexedReader.Initialize({
    readable: {
      size: async () => BigInt(file.length),
      read: async (start, length) => file.subarray(Number(start), Number(start + length)),
    },
    decompressHandlers: { zstd: (packed) => decompress(packed) },
  });
  const readers = new Map();
  for (const { id, data } of bag.schemasById.values()) {
    readers.set(id, new MessageReader(parse(new TextDecoder().decode(data), { ros2: true })));
  }
  for await (const { channelId, data } of bag.readMessages({ validateCrcs: true })) {
    const { topic, schemaId } = bag.channelsById.get(channelId);
    console.log(JSON.stringify([topic, readers.get(schemaId).readMessage(data)], plain));
  }
}

main(process.argv[2]);
