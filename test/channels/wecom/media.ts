import { createCipheriv, createHash, randomBytes, randomUUID } from "node:crypto";
import { type Clock, MINUTE_MS } from "../../../core/util/clock.ts";
import type { Reply } from "../support/server.ts";

const CHUNK_BYTES = 512 * 1024;
const PADDING_BLOCK = 32;

/** Files on their way in, encrypted and short-lived, and on their way out, in chunks. */
export function createMedia(clock: Clock) {
  const offered = new Map<string, { body: Buffer; untilMs: number }>();
  const uploads = new Map<string, { md5: string; chunks: Buffer[] }>();
  const uploaded = new Map<string, Buffer>();

  return {
    uploaded,

    offer(bytes: Buffer, origin: string) {
      const key = randomBytes(32);
      const padding = PADDING_BLOCK - (bytes.length % PADDING_BLOCK);
      const cipher = createCipheriv("aes-256-cbc", key, key.subarray(0, 16)).setAutoPadding(false);
      const padded = Buffer.concat([bytes, Buffer.alloc(padding, padding)]);
      const path = `/media/${randomUUID()}`;
      const body = Buffer.concat([cipher.update(padded), cipher.final()]);
      offered.set(path, { body, untilMs: clock.now().getTime() + 5 * MINUTE_MS });
      return { url: origin + path, aeskey: key.toString("base64") };
    },

    serve(path: string): Reply {
      const file = offered.get(path);
      return file && clock.now().getTime() < file.untilMs ? { body: file.body } : { status: 403 };
    },

    /** The body of the answer to one step of an upload, or undefined if the step is refused. */
    upload(cmd: string, { upload_id, md5, total_chunks, chunk_index, base64_data }) {
      if (cmd === "aibot_upload_media_init") {
        const id = randomUUID();
        uploads.set(id, { md5, chunks: [] });
        return total_chunks <= 100 ? { upload_id: id } : undefined;
      }
      const upload = uploads.get(upload_id);
      if (!upload) return undefined;
      if (cmd === "aibot_upload_media_chunk") {
        const chunk = Buffer.from(base64_data, "base64");
        upload.chunks[chunk_index] = chunk;
        return chunk.length <= CHUNK_BYTES ? {} : undefined;
      }
      const bytes = Buffer.concat(upload.chunks);
      if (createHash("md5").update(bytes).digest("hex") !== upload.md5) return undefined;
      uploaded.set(upload_id, bytes);
      return { type: "image", media_id: upload_id };
    },
  };
}
