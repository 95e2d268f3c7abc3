import { useParams } from "react-router";
import { api, body } from "../../api/client.ts";
import { t } from "../../preferences.ts";
import { Page, Panel } from "../../ui/layout.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { ScheduleForm } from "./form.tsx";
import { byId, type Schedule, useChoices, useSchedule } from "./queries.ts";

export default function Edit() {
  const { id = "" } = useParams();
  const query = useSchedule(id);
  return (
    <Page
      title={t("Edit schedule", "编辑定时任务")}
      back={{ to: `/schedules/${id}`, label: query.data?.name ?? t("Schedule", "定时任务") }}
    >
      <Loaded query={query}>
        {(saved) =>
          saved.inConfig ? (
            <Panel flush>
              <Empty title={t("It comes from the config file. Edit it there.", "它来自配置文件，请在其中编辑。")} />
            </Panel>
          ) : (
            <Editor saved={saved} />
          )
        }
      </Loaded>
    </Page>
  );
}

const Editor = ({ saved }: { saved: Schedule }) => (
  <Loaded query={useChoices()}>
    {(choices) => (
      <ScheduleForm
        choices={choices}
        saved={saved}
        // A field that is left out would keep its old value.
        save={({ prompt = null, playbook = null, timeout = null, owner = null, ...rest }) =>
          body(
            api.PATCH("/api/schedules/{id}", {
              ...byId(saved.id),
              body: { ...rest, prompt, playbook, timeout, owner },
            }),
          )
        }
      />
    )}
  </Loaded>
);
