import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import type { AddressInfo, Socket } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import PostalMime, { type Email } from "postal-mime";
import { SMTPServer } from "smtp-server";
import { tempDir, tidyAfterTest } from "../../support/cleanup.ts";

const LOGIN = { username: "dutyroom", password: "smtp-password-77e0" };

const answer = (responseCode: number, message: string) => Object.assign(new Error(message), { responseCode });

function makeCertificate() {
  const cwd = tempDir();
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=mail";
  execFileSync("openssl", `${request} -addext subjectAltName=IP:127.0.0.1`.split(" "), { cwd, stdio: "ignore" });
  return { ca_file: join(cwd, "cert"), key: readFileSync(join(cwd, "key")), cert: readFileSync(join(cwd, "cert")) };
}

/** A real mail server for example.com, which by default wants STARTTLS and a password. `options` are `smtp-server`'s. */
export async function startMailServer(options: object = {}) {
  const { ca_file, ...keys } = makeCertificate();
  const mails: (Email & { recipients: string[]; encrypted: boolean })[] = [];
  const passwordsSeen: string[] = [];
  const sockets: Socket[] = [];
  /** What becomes of the next mails. */
  const state: { refusal?: [code: number, words: string]; cutBeforeAnswer?: boolean } = {};

  const server = new SMTPServer({
    ...keys,
    disableReverseLookup: true,
    closeTimeout: 1,
    onAuth({ username, password = "" }, _session, done) {
      passwordsSeen.push(password);
      if (username === LOGIN.username && password === LOGIN.password) done(null, { user: username });
      else done(answer(535, "5.7.8 Wrong password"));
    },
    onRcptTo({ address }, _session, done) {
      if (state.refusal) done(answer(...state.refusal));
      else done(address.endsWith("@example.com") ? null : answer(550, `5.1.1 <${address}> is unknown`));
    },
    async onData(stream, { envelope, secure }, done) {
      const mail = await PostalMime.parse(await buffer(stream));
      mails.push({ ...mail, recipients: envelope.rcptTo.map(({ address }) => address), encrypted: secure });
      if (state.cutBeforeAnswer) for (const socket of sockets) socket.destroy();
      else done();
    },
    ...options,
  });
  // A client that distrusts the certificate hangs up, which is an error to the server.
  server.on("error", () => {});
  server.server.on("connection", (socket) => sockets.push(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  // Destroying a socket under a TLS handshake would crash Node 20, so the server closes its own.
  tidyAfterTest(() => new Promise((closed) => server.close(closed)));

  const { port } = server.server.address() as AddressInfo;
  const settings = { type: "smtp", host: "127.0.0.1", port, ca_file, from: "oncall@example.com", ...LOGIN };
  return { settings, mails, passwordsSeen, state };
}
