ALTER TABLE "team_tasks" ADD COLUMN "spent_estimated" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "daily_usage" ADD COLUMN "estimated" boolean DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE "schedule_runs" ADD COLUMN "cost_estimated" boolean DEFAULT false NOT NULL;