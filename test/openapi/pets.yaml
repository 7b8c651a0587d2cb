openapi: 3.0.3
info: { title: Pets, version: "1" }
paths:
  /pets:
    get:
      operationId: listPets
      summary: List the pets.
      tags: [pets]
      parameters:
        - { name: kind, in: query, schema: { type: string, enum: [cat, dog, no] } }
        - { name: since, in: query, schema: { type: string, default: 2030-01-31 } }
      responses:
        200:
          content:
            application/json:
              schema: { type: array, items: { $ref: "#/components/schemas/Pet" } }
    post:
      operationId: addPet
      summary: Add a pet (né à Zürich).
      tags: [pets]
      requestBody:
        required: true
        content: &pet
          application/xml: {}
          application/json:
            schema: { $ref: "#/components/schemas/Pet" }
      responses:
        201:
          content: *pet
  /pets/{id}:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      operationId: getPet
      tags: [pets]
      responses:
        200:
          content:
            <<: *pet
    delete:
      tags: [admin]
      responses:
        204: { description: Gone }
  /pets/{id}/photo:
    parameters:
      - $ref: "#/components/parameters/Id"
    put:
      operationId: setPhoto
      tags: [photos]
      requestBody:
        content: &photo
          application/octet-stream:
            schema: { type: string, format: binary }
      responses:
        200:
          content: *photo
components:
  parameters:
    Id:
      name: id
      in: path
      required: true
      schema: { type: integer, format: int64, maximum: 9223372036854775807 }
  schemas:
    Stored:
      properties:
        id: { type: integer, format: int64, readOnly: true }
    Pet:
      allOf:
        - $ref: "#/components/schemas/Stored"
        - type: object
          required: [id, name, password]
          properties:
            name: { type: string }
            password: { type: string, writeOnly: true }
            weight: { type: number, nullable: true }
            mother: { $ref: "#/components/schemas/Pet" }
