import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { connect } from "node:tls";
import { promisify } from "node:util";
import type { Stage } from "./stage.ts";

async function issue(stage: Stage, days: number) {
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem";
  const subject = `-subj /CN=lab -addext subjectAltName=IP:127.0.0.1 -days ${days}`;
  await promisify(execFile)("openssl", `${request} ${subject}`.split(" "), { cwd: stage.folder });
  return { key: await readFile(stage.path("key.pem")), cert: await readFile(stage.path("cert.pem")) };
}

/** A TLS listener, and a prober that shakes hands with it on every scrape, as the blackbox exporter does. */
export async function startTls(stage: Stage) {
  const [lasting, expiring] = [await issue(stage, 90), await issue(stage, 1)];
  const listener = createSecureServer(lasting, (_request, response) => response.end());
  const port = await stage.listen(listener);
  const prober = createServer(async (_request, response) => {
    const socket = connect({ host: "127.0.0.1", port, ca: [lasting.cert, expiring.cert] });
    try {
      await once(socket, "secureConnect");
      const expiry = Date.parse(socket.getPeerCertificate().valid_to) / 1000;
      response.end(`probe_success 1\nprobe_ssl_earliest_cert_expiry ${expiry}\n`);
    } catch {
      response.end("probe_success 0\n");
    } finally {
      socket.destroy();
    }
  });
  return {
    url: `https://127.0.0.1:${port}`,
    proberPort: await stage.listen(prober),
    installExpiringCertificate: () => listener.setSecureContext(expiring),
  };
}
