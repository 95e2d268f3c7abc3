import { join } from "node:path";
import { defineFeature } from "../../core/features/feature.ts";
import { SECOND_MS } from "../../core/util/clock.ts";
import { Exporter } from "./exporter.ts";
import { sequenceEvents } from "./sequencer.ts";

export const mirrorFeature = defineFeature({
  name: "mirror",
  open: ({ db, log, background }, { server }: { server: { data_dir: string } }) => ({
    startGatewayJobs() {
      const exporter = new Exporter(db, log, join(server.data_dir, "mirror"));
      background.add({
        name: "mirror:sequence",
        everyMs: SECOND_MS / 2,
        exclusive: true,
        run: () => sequenceEvents(db),
      });
      background.add({ name: "mirror:export", everyMs: SECOND_MS / 2, run: () => exporter.export() });
      return async () => {
        await background.finish("mirror:sequence");
        await background.finish("mirror:export");
        await exporter.close();
      };
    },
  }),
});
