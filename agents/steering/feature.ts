import { defineFeature } from "../../core/features/feature.ts";
import { goesWith } from "../../core/retention/policy.ts";
import { sessions } from "../../core/sessions/tables.ts";
import type { AgentContribution } from "../contribution.ts";
import { Reopened, type RunHooks } from "../run/hooks.ts";
import { answerCommand, asked, askUser } from "./questions.ts";
import { acknowledgeWaiting } from "./queue-notices.ts";
import { recallSteering, settleSteer, steerCommand, takeSteering } from "./steer.ts";
import { questions, queueNotices } from "./tables.ts";

const hooks: RunHooks = {
  takeInput: settleSteer,
  afterLoad: (run) => (run.isResumed ? recallSteering(run) : undefined),
  addTurns: (run, all) => (run.claim.steered ? takeSteering(run, all) : undefined),
  afterStep: (run, { turn, question }) => question && asked(run, turn.text, question),
  beforeEnd(_tx, { steered }, _input, { reason, isFinal }) {
    // It was written without sight of a `/steer`. Where it cannot be added to, that becomes the next message.
    if (steered && reason === "answered" && !isFinal) throw new Reopened();
    return undefined;
  },
};

export const steeringFeature = defineFeature({
  retention: {
    sweep: { ofSessions: [questions, queueNotices].map(({ sessionId }) => goesWith(sessions.id, sessionId)) },
  },
  helpGroup: "agent",
  open: (runtime): AgentContribution => ({
    commands: [steerCommand, answerCommand],
    tools: [askUser],
    hooks,
    whileHandling: (claim) => acknowledgeWaiting(runtime, claim),
  }),
});
