import type { Notifier, NotifierHost, Summons } from "../../../core/chat/notifier.ts";
import { clip, oneLine, paragraphs } from "../../../core/util/text.ts";
import { acknowledgeLabel } from "../kit/words.ts";
import { MailComposer } from "./nodemailer.bundle.ts";
import { runSession } from "./session.ts";
import type { SmtpSettings } from "./settings.ts";

export function open(settings: SmtpSettings, { clock }: NotifierHost): Notifier {
  const { from, from_name, host, username } = settings;

  function compose(summons: Summons): Promise<Buffer> {
    const url = summons.acknowledge?.url;
    const mail = new MailComposer({
      from: { name: from_name, address: from },
      to: { name: "", address: summons.address },
      subject: clip(oneLine(summons.title), 200),
      text: paragraphs(summons.title, url && `${acknowledgeLabel(summons)}: ${url}`, summons.text),
      date: clock.now(),
      // The same on a retry, so that a mailbox can show it once.
      messageId: `<${summons.id}@${from.split("@")[1]}>`,
      headers: {
        // Keeps out-of-office replies away.
        "Auto-Submitted": "auto-generated",
        ...(summons.severity === "critical" && { Importance: "high", "X-Priority": "1" }),
      },
    });
    return mail.compile().build();
  }

  return {
    async send(summons, signal) {
      await runSession(settings, signal, { to: summons.address, bytes: await compose(summons) });
      return {};
    },

    async check(signal) {
      await runSession(settings, signal);
      return username ? `signed in to ${host}` : `reached ${host}, without signing in`;
    },
  };
}
