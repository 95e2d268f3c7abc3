import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { freePort, startDaemon } from "./daemon.ts";
import { requireProgram } from "./programs.ts";

/** Cumulative, as a counter is. Bucket `i` counts the observations up to `2 ** (i / 2 ** schema)` and above bucket `i - 1`. */
interface NativeHistogram {
  schema: number;
  sum: number;
  firstBucket: number;
  counts: number[];
}

/** `"stale"` is what Prometheus itself records when a series is missing from a scrape. */
export type Sample = [atMs: number, value: number | NativeHistogram | "stale"];

export interface Series {
  name: string;
  labels: Record<string, string>;
  /** Oldest first. */
  samples: Sample[];
}

const SAMPLES_PER_REQUEST = 200_000;

/** A real Prometheus in `dir` that scrapes nothing. It takes samples of any age, provided that each series goes forward. */
export async function startWritablePrometheus(dir: string) {
  writeFileSync(join(dir, "prometheus.yml"), "{}");
  const address = `127.0.0.1:${await freePort()}`;
  const url = `http://${address}`;
  // Prometheus refuses a sample that is half a block older than its newest, so one block has to span them all.
  const spans = ["retention.time", "min-block-duration", "max-block-duration"].map((of) => `--storage.tsdb.${of}=50y`);
  // Debian's build would otherwise use /etc and /var/lib.
  const paths = ["--config.file=prometheus.yml", "--storage.tsdb.path=data"];
  const flags = ["--web.enable-remote-write-receiver", "--enable-feature=native-histograms", ...paths, ...spans];
  const { stop } = await startDaemon(requireProgram("prometheus"), [...flags, `--web.listen-address=${address}`], {
    cwd: dir,
    isReady: async () => (await fetch(`${url}/-/ready`).catch(() => undefined))?.ok === true,
  });
  return { url, stop, write: (series: Iterable<Series>) => remoteWrite(url, series) };
}

/** Sends in batches, so a generator can supply more series than fit in memory. */
export async function remoteWrite(url: string, series: Iterable<Series>): Promise<void> {
  let request = new Protobuf();
  let samples = 0;
  for (const one of series) {
    request.message(1, () => writeSeries(request, one));
    samples += one.samples.length;
    if (samples < SAMPLES_PER_REQUEST) continue;
    await send(url, request.bytes());
    request = new Protobuf();
    samples = 0;
  }
  if (samples > 0) await send(url, request.bytes());
}

async function send(url: string, request: Buffer) {
  const reply = await fetch(`${url}/api/v1/write`, {
    method: "POST",
    headers: { "content-type": "application/x-protobuf", "content-encoding": "snappy" },
    body: asSnappy(request),
  });
  if (!reply.ok) throw new Error(`Prometheus refused the series with ${reply.status}: ${await reply.text()}`);
}

/** Valid Snappy that compresses nothing: the length, then one literal. */
function asSnappy(bytes: Buffer) {
  const literal = Buffer.of(63 << 2, 0, 0, 0, 0);
  literal.writeUInt32LE(bytes.length - 1, 1);
  return Buffer.concat([new Protobuf().varint(bytes.length).bytes(), literal, bytes]);
}

/** The field numbers are those of Prometheus's `prompb/types.proto`. */
function writeSeries(out: Protobuf, { name, labels, samples }: Series) {
  const sorted = Object.entries({ __name__: name, ...labels }).sort(([a], [b]) => (a < b ? -1 : 1));
  for (const [label, value] of sorted) out.message(1, () => out.text(1, label).text(2, value));
  for (const [atMs, value] of samples) {
    if (typeof value === "object") out.message(4, () => writeHistogram(out, value).integer(15, atMs));
    else out.message(2, () => out.double(1, value).integer(2, atMs));
  }
}

function writeHistogram(out: Protobuf, { schema, sum, firstBucket, counts }: NativeHistogram) {
  const total = counts.reduce((all, count) => all + count, 0);
  out.integer(1, total).double(3, sum).signed(4, schema).integer(6, 0);
  out.message(11, () => out.signed(1, firstBucket).integer(2, counts.length));
  for (const [i, count] of counts.entries()) out.signed(12, count - (counts[i - 1] ?? 0));
  return out;
}

const WIRE = { varint: 0, double: 1, sized: 2 };
const STALE_NAN = 0x7ff0000000000002n;

class Protobuf {
  private buffer = Buffer.allocUnsafe(1024);
  private length = 0;

  bytes() {
    return this.buffer.subarray(0, this.length);
  }

  /** By division, since a time in milliseconds is too large for bit operators. */
  varint(value: number) {
    this.makeRoom(10);
    let rest = value;
    for (; rest >= 128; rest = Math.floor(rest / 128)) this.buffer[this.length++] = 128 + (rest % 128);
    this.buffer[this.length++] = rest;
    return this;
  }

  integer(field: number, value: number) {
    return this.varint(field * 8 + WIRE.varint).varint(value);
  }

  signed(field: number, value: number) {
    return this.integer(field, value < 0 ? -2 * value - 1 : 2 * value);
  }

  double(field: number, value: number | "stale") {
    this.varint(field * 8 + WIRE.double).makeRoom(8);
    if (value === "stale") this.buffer.writeBigUInt64LE(STALE_NAN, this.length);
    else this.buffer.writeDoubleLE(value, this.length);
    this.length += 8;
    return this;
  }

  text(field: number, value: string) {
    return this.message(field, () => {
      this.makeRoom(Buffer.byteLength(value));
      this.length += this.buffer.write(value, this.length);
    });
  }

  /** Keeps one byte for the size, which is enough for a sample, and moves a longer body along. */
  message(field: number, writeBody: () => unknown) {
    this.varint(field * 8 + WIRE.sized).varint(0);
    const start = this.length;
    writeBody();
    const size = this.length - start;
    const moreBytes = Math.max(0, Math.ceil((32 - Math.clz32(size)) / 7) - 1);
    this.makeRoom(moreBytes);
    if (moreBytes > 0) this.buffer.copyWithin(start + moreBytes, start, this.length);
    this.length = start - 1;
    this.varint(size);
    this.length += size;
    return this;
  }

  private makeRoom(bytes: number) {
    const needed = this.length + bytes;
    if (needed > this.buffer.length) this.buffer = Buffer.concat([this.buffer], 2 * needed);
  }
}
