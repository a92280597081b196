// Ties each request to its operation in the OpenAPI file, from which `make lint` generates "api".
import type { paths } from "api";

type Method = "get" | "put" | "post" | "patch" | "delete";

type Entry = {
  [P in keyof paths]: {
    [M in Method]: paths[P][M] extends { responses: unknown }
      ? { route: `${Uppercase<M>} ${P}`; operation: paths[P][M] }
      : never;
  }[Method];
}[keyof paths];

type Operation<R> = Extract<Entry, { route: R }>["operation"];
type Json<T> = T extends { content: { "application/json": infer Body } } ? Body : never;

/** A method and a path, as in "GET /v1/sales/{id}". */
export type Route = Entry["route"];

export type ResponseBody<R> =
  Operation<R> extends { responses: infer All } ? Json<All[keyof All & (200 | 201 | 202)]> : never;

export type Input<R> = {
  id?: string;
  query?: Operation<R> extends { parameters: { query?: infer Query } } ? Query : never;
  body?: Operation<R> extends { requestBody?: infer Body } ? Json<Body> : never;
  token?: string;
  extraHeaders?: Record<string, string>;
};
