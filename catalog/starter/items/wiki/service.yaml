tosca_definitions_version: tosca_2_0

metadata:
  display_name: Team wiki
  summary: A wiki for your team's notes and how-tos, with a database of its own.
  category: Applications
  icon: book-open
  keywords: documentation knowledge notes pages postgresql
  order: 2
  sections:
    Your wiki: ""
    Administrator: The first account, which can invite the others.
    Size: You can change this later.
  presets:
    team:
      description: Up to about 50 people.
      values: {web_processors: 1, database_memory: 2 GB, storage: 20 GB}
    department:
      description: Up to about 1,000 people.
      values: {web_processors: 4, database_memory: 8 GB, storage: 200 GB}

description: |
  A place for what your team knows: pages that anyone can edit, with their history.

  ## What is included

  - The wiki, on a web server of its own.
  - A database on a second server, which only the wiki uses.

  ## Before you order

  This is an example for trying the portal, and installs no software: on a cloud, it
  makes two empty servers. For a wiki that works, order *Wiki on OpenStack*.

  Choose an address, and a password for the first account. The password is stored
  encrypted, and only your team can reveal it.

imports:
  - profile: org.oasis-open.simple:2.0

node_types:
  Wiki:
    derived_from: WebApplication
    description: A wiki that keeps its pages in a database.
    properties:
      title: {type: string}
      domain: {type: string}
      language: {type: string, default: en}
      public: {type: boolean, default: false}
      admin_email: {type: string}
      admin_password: {type: string}
    requirements:
      - database:
          capability: Endpoint.Database
          node: Database
          relationship: ConnectsTo
          count_range: [1, 1]

service_template:
  inputs:
    title:
      type: string
      description: Shown at the top of every page.
      default: Our wiki
      validation: {$less_or_equal: [{$length: [$value]}, 60]}
      metadata: {section: Your wiki}
    domain:
      type: string
      description: The name at which people will find it, such as wiki.example.org.
      validation: {$matches: [$value, "^([a-z0-9]([a-z0-9-]*[a-z0-9])?\\.)+[a-z]{2,}$"]}
      metadata: {label: Address, section: Your wiki, placeholder: wiki.example.org}
    language:
      type: string
      default: en
      validation: {$valid_values: [$value, [en, de, es, fr, ja]]}
      metadata:
        section: Your wiki
        choices: {en: English, de: Deutsch, es: Español, fr: Français, ja: 日本語}
    public:
      type: boolean
      description: Editing always needs an account.
      default: false
      metadata: {label: Anyone may read it, section: Your wiki}
    admin_email:
      type: string
      validation: {$matches: [$value, "^[^@ ]+@[^@ ]+$"]}
      metadata: {label: Email address, section: Administrator, control: email}
    admin_password:
      type: string
      validation: {$greater_or_equal: [{$length: [$value]}, 12]}
      metadata: {label: Password, section: Administrator}
    web_processors:
      type: integer
      default: 1
      validation: {$valid_values: [$value, [1, 2, 4]]}
      metadata: {label: Processors of the web server, section: Size}
    database_memory:
      type: scalar-unit.size
      default: 2 GB
      validation:
        $and: [{$greater_or_equal: [$value, 2 GB]}, {$less_or_equal: [$value, 64 GB]}]
      metadata: {label: Memory of the database, section: Size}
    storage:
      type: scalar-unit.size
      description: For pages and attachments.
      default: 20 GB
      validation:
        $and: [{$greater_or_equal: [$value, 10 GB]}, {$less_or_equal: [$value, 1 TB]}]
      metadata: {section: Size}
    path:
      type: string
      description: Where under its address the wiki is served.
      default: /
      validation: {$matches: [$value, "^/[A-Za-z0-9/_-]*$"]}
      metadata: {advanced: true}

  node_templates:
    wiki:
      type: Wiki
      properties:
        title: {$get_input: title}
        domain: {$get_input: domain}
        context_root: {$get_input: path}
        language: {$get_input: language}
        public: {$get_input: public}
        admin_email: {$get_input: admin_email}
        admin_password: {$get_input: admin_password}
      requirements:
        - host: web_server
        - database: pages

    web_server:
      type: WebServer
      requirements:
        - host: web_machine

    web_machine:
      type: Compute
      capabilities:
        host:
          properties:
            num_cpus: {$get_input: web_processors}
            mem_size: 2 GB
            disk_size: 20 GB
        os:
          properties: {type: linux, distribution: debian}

    pages:
      type: Database
      properties:
        name: wiki
        user: wiki
        port: {$get_property: [postgresql, port]}
      requirements:
        - host: postgresql

    postgresql:
      type: DBMS
      properties:
        port: 5432
      requirements:
        - host: database_machine

    database_machine:
      type: Compute
      capabilities:
        host:
          properties:
            num_cpus: 2
            mem_size: {$get_input: database_memory}
            disk_size: {$get_input: storage}
        os:
          properties: {type: linux, distribution: debian}

  outputs:
    address:
      description: Where to open the wiki.
      type: string
      value: {$concat: ["https://", {$get_input: domain}, {$get_input: path}]}
    administrator:
      description: The account with which to sign in first.
      type: string
      value: {$get_input: admin_email}
