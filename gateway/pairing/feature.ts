import { defineFeature } from "../../core/features/feature.ts";
import { focus } from "./focus.ts";
import { pair, unpair } from "./pair.ts";
import { pairingRoutes } from "./routes.ts";

export const pairingFeature = defineFeature({
  name: "pairing",
  checkConfig(_config: unknown, references, directory) {
    for (const [name, chats] of directory.rooms) {
      for (const [at, chat] of chats.entries()) {
        const room = directory.roomOf(chat);
        const shared = room !== name && `is also in [rooms.${room}]. A chat can be in one room only.`;
        references.report(["rooms", name, "chats", at], directory.problemWithChannel(chat.channel) ?? shared);
      }
    }
  },
  helpGroup: "chats",
  open: (runtime) => ({ commands: [focus, pair, unpair], routes: (server) => pairingRoutes(server, runtime) }),
});
