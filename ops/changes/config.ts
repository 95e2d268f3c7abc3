import { z } from "zod";
import { type ConfigOf, tablesOf } from "../../core/config/fields.ts";
import { argocd, argocdSettings } from "./senders/argocd.ts";
import { generic, genericSettings } from "./senders/generic.ts";
import { github, githubSettings } from "./senders/github.ts";
import { gitlab, gitlabSettings } from "./senders/gitlab.ts";
import type { ChangeSender } from "./senders/sender.ts";

const changeSource = z.discriminatedUnion("type", [githubSettings, gitlabSettings, argocdSettings, genericSettings]);

export type ChangeSource = z.output<typeof changeSource>;

export const CHANGE_SENDERS: Record<ChangeSource["type"], ChangeSender> = { github, gitlab, argocd, generic };

export const changeSections = { change_sources: tablesOf(changeSource) };

export type ChangesConfig = ConfigOf<typeof changeSections>;
