openapi: 3.0.3
info: { title: Deploys, version: "1" }
paths:
  /services/{name}:
    parameters:
      - $ref: "#/components/parameters/name"
    get:
      operationId: getService
      summary: 查看服务
      parameters:
        - { name: "tag[]", in: query, schema: { type: array, items: { type: string } } }
        - { name: X-Reason, in: header, schema: { type: string } }
        - { name: X-Key, in: header, required: true, schema: { type: string } }
    put:
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Service" }
    delete:
      operationId: deleteService
  /remote:
    get:
      operationId: remote
      parameters:
        - $ref: "other.yaml#/name"
components:
  parameters:
    name: { name: name, in: path, required: true, schema: { type: string } }
  schemas:
    Service:
      type: object
      required: [id, replicas]
      properties:
        id: { type: string, readOnly: true }
        replicas: { type: integer }
        parent: { $ref: "#/components/schemas/Service" }
