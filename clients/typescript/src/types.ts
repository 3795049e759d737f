/** The shapes that the client takes and returns. Their fields are the API's. */

import type { components } from "./schema.js";

type Shapes = components["schemas"];

/** An answer has every field, also those that the document gives a default. */
export type Complete<T> = T extends object ? { [K in keyof T]-?: Complete<T[K]> } : T;
type Time = `${string}_at` | "valid_from" | "valid_to";
/** A request may have a `Date` for a time. */
export type WithDates<T> = { [K in keyof T]: K extends Time ? T[K] | Date : T[K] };

export type AskResponse = Complete<Shapes["AskResponse"]>;
export type BrainStatus = Complete<Shapes["BrainStatus"]>;
export type Citation = Complete<Shapes["Citation"]>;
export type Claim = Complete<Shapes["Claim"]>;
export type ContextPage = Complete<Shapes["ContextPage"]>;
export type ContextResponse = Complete<Shapes["ContextResponse"]>;
export type DecisionInfo = Complete<Shapes["DecisionInfo"]>;
export type Diagnosis = Complete<Shapes["Diagnosis"]>;
export type Dispute = Complete<Shapes["Dispute"]>;
export type EarlierNote = Complete<Shapes["EarlierNote"]>;
export type Entity = Complete<Shapes["Entity"]>;
export type EntityDetail = Complete<Shapes["EntityDetail"]>;
export type ExtractorInfo = Complete<Shapes["ExtractorInfo"]>;
export type History = Complete<Shapes["History"]>;
export type Item = Complete<Shapes["Item"]>;
export type ModelInfo = Complete<Shapes["ModelInfo"]>;
export type OpenedPage = Complete<Shapes["OpenedPage"]>;
export type Paths = Complete<Shapes["Paths"]>;
export type Problem = Shapes["Problem"];
export type RecallResponse = Complete<Shapes["RecallResponse"]>;
export type Receipt = Complete<Shapes["Receipt"]>;
export type Replacement = Complete<Shapes["Replacement"]>;
export type SavedNote = WriteResult & { may_replace: EarlierNote[] };
export type ScopeInfo = Complete<Shapes["ScopeInfo"]>;
export type Settled = Complete<Shapes["Settled"]>;
export type Source = Complete<Shapes["Source"]>;
export type SourceSummary = Complete<Shapes["ListedSource"]>;
export type SpanningResponse = Complete<Shapes["SpanningResponse"]>;
export type Step = Complete<Shapes["Step"]>;
export type Suggestion = Complete<Shapes["Suggestion"]>;
export type Tombstone = Complete<Shapes["Tombstone"]>;
export type WriteResult = Complete<Shapes["WriteResult"]>;

export type NewSource = WithDates<Shapes["SourceInput"]>;
export type RecallOptions = Omit<WithDates<Shapes["RecallRequest"]>, "query">;
export type ContextOptions = Omit<WithDates<Shapes["ContextRequest"]>, "query">;
export type BriefOptions = Shapes["BriefRequest"];
export type DraftOptions = Omit<Shapes["Draft"], "text">;
export type ClaimOptions = Omit<WithDates<Shapes["ClaimInput"]>, "subject" | "predicate" | "value">;
export type ErasureOptions = Shapes["ErasureRequest"];
export type PathOptions = Omit<WithDates<Shapes["PathRequest"]>, "start" | "end">;
export type ModelOptions = Shapes["ModelChoice"];
