import { api, body } from "../../api/client.ts";
import { t } from "../../preferences.ts";
import { Page } from "../../ui/layout.tsx";
import { Loaded } from "../../ui/states.tsx";
import { ScheduleForm } from "./form.tsx";
import { useChoices } from "./queries.ts";

export default function Create() {
  return (
    <Page title={t("New schedule", "新建定时任务")} back={{ to: "/schedules", label: t("Schedules", "定时任务") }}>
      <Loaded query={useChoices()}>
        {(choices) => (
          <ScheduleForm
            choices={choices}
            save={(definition, name) => body(api.POST("/api/schedules", { body: { name, ...definition } }))}
          />
        )}
      </Loaded>
    </Page>
  );
}
