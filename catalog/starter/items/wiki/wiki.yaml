tosca_definitions_version: tosca_2_0

metadata:
  display_name: Team wiki
  summary: MediaWiki for your team's notes and how-tos, installed and ready to sign in to.
  category: Applications
  icon: book-open
  keywords: documentation knowledge notes pages mediawiki mariadb openstack heat
  order: 2
  sections:
    Your wiki: ""
    Passwords: They are stored encrypted, and only your team can reveal them.
    Size: You can change this later.
  presets:
    team:
      description: Up to about 50 people.
      values: {web_processors: 1, storage: 20 GB}
    department:
      description: Up to about 1,000 people.
      values: {web_processors: 4, storage: 200 GB}

description: |
  A place for what your team knows: pages that anyone can edit, with their history.

  ## What is included

  - MediaWiki, on a web machine with a public address.
  - A database machine that only the wiki can reach, with a disk of its own for the pages.

  ## Before you order

  The wiki answers on plain HTTP, at an address that anyone can reach. Put it behind
  your own TLS proxy before it holds anything confidential. Uploads are turned off.

  It runs on an OpenStack cloud that has an image of Debian 12 with Heat's software agents.

imports:
  - profile: org.oasis-open.simple:2.0
  - types/mediawiki.yaml

service_template:
  inputs:
    title:
      type: string
      description: Shown at the top of every page.
      default: Our wiki
      validation: {$less_or_equal: [{$length: [$value]}, 60]}
      metadata: {section: Your wiki}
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
    admin_password:
      type: string
      description: For the first account, Admin. Later it is changed in the wiki itself.
      validation: {$greater_or_equal: [{$length: [$value]}, 12]}
      metadata: {label: Password of the administrator, section: Passwords}
    database_password:
      type: string
      description: Only the wiki uses it, so make it long.
      validation: {$greater_or_equal: [{$length: [$value]}, 12]}
      metadata: {label: Password of the database, section: Passwords}
    web_processors:
      type: integer
      default: 1
      validation: {$valid_values: [$value, [1, 2, 4]]}
      metadata: {label: Processors of the web machine, section: Size}
    storage:
      type: scalar-unit.size
      description: For the pages and their history. It cannot be made smaller later.
      default: 20 GB
      validation:
        $and: [{$greater_or_equal: [$value, 10 GB]}, {$less_or_equal: [$value, 1 TB]}]
      metadata: {section: Size}

  node_templates:
    wiki:
      type: MediaWiki
      properties:
        title: {$get_input: title}
        language: {$get_input: language}
        public: {$get_input: public}
        address: {$get_attribute: [web_machine, public_address]}
        admin_password: {$get_input: admin_password}
        database_address: {$get_attribute: [database_machine, private_address]}
        database_password: {$get_input: database_password}
      capabilities:
        site:
          properties: {network_name: PUBLIC}
      requirements:
        - host: web_machine
        - database: pages

    web_machine:
      type: Compute
      capabilities:
        host:
          properties:
            num_cpus: {$get_input: web_processors}
            mem_size: 2 GB
            disk_size: 10 GB
        os:
          properties: {type: linux, distribution: debian, version: "12.0"}

    pages:
      type: WikiDatabase
      properties:
        password: {$get_input: database_password}
      requirements:
        - host: mariadb

    mariadb:
      type: MariaDB
      requirements:
        - host: database_machine

    database_machine:
      type: Compute
      capabilities:
        host:
          properties: {num_cpus: 2, mem_size: 4 GB, disk_size: 10 GB}
        os:
          properties: {type: linux, distribution: debian, version: "12.0"}
      requirements:
        - local_storage:
            node: database_disk
            relationship:
              type: AttachesTo
              properties: {location: /var/lib/mysql}

    database_disk:
      type: Storage.BlockStorage
      properties:
        size: {$get_input: storage}

  outputs:
    address:
      description: Where to open the wiki. Sign in as Admin.
      type: string
      value: {$concat: ["http://", {$get_attribute: [web_machine, public_address]}, /mediawiki/]}
