/** The long connection's protobuf frame, written apart from the SDK's codec so that each checks the other. */
export interface Frame {
  method: number;
  headers: Record<string, string>;
  payload: Buffer;
}

export const CONTROL = 0;
export const DATA = 1;
export const SERVICE_ID = 7;

const varint = (value: number): number[] => (value < 128 ? [value] : [(value & 127) | 128, ...varint(value >>> 7)]);
const numberField = (tag: number, value: number) => Buffer.from([tag << 3, ...varint(value)]);
const bytesField = (tag: number, bytes: Buffer) =>
  Buffer.concat([Buffer.from([(tag << 3) | 2, ...varint(bytes.length)]), bytes]);

export function encodeFrame({ method, headers, payload }: Frame): Buffer {
  const pairs = Object.entries(headers).map(([key, value]) =>
    bytesField(5, Buffer.concat([bytesField(1, Buffer.from(key)), bytesField(2, Buffer.from(value))])),
  );
  const required = [0, 0, SERVICE_ID, method].map((value, index) => numberField(index + 1, value));
  return Buffer.concat([...required, ...pairs, bytesField(8, payload)]);
}

function fieldsOf(bytes: Buffer) {
  let at = 0;
  const readVarint = (): number => {
    const byte = bytes.readUInt8(at++);
    return byte < 128 ? byte : (byte & 127) + 128 * readVarint();
  };
  const fields = [];
  while (at < bytes.length) {
    const [key, number] = [readVarint(), readVarint()];
    const length = (key & 7) === 2 ? number : 0;
    fields.push({ tag: key >> 3, number, bytes: bytes.subarray(at, at + length) });
    at += length;
  }
  return fields;
}

export function decodeFrame(data: Buffer): Frame {
  const fields = fieldsOf(data);
  const field = (wanted: number) => fields.find(({ tag }) => tag === wanted);
  const pairs = fields
    .filter(({ tag }) => tag === 5)
    .map(({ bytes }) => fieldsOf(bytes).map((part) => `${part.bytes}`));
  return {
    method: field(4)?.number ?? CONTROL,
    headers: Object.fromEntries(pairs),
    payload: field(8)?.bytes ?? Buffer.alloc(0),
  };
}
