tosca_definitions_version: tosca_2_0

description: MediaWiki and its database, installed from Debian's packages.

imports:
  - profile: org.oasis-open.simple:2.0

node_types:
  MediaWiki:
    derived_from: SoftwareComponent
    description: A wiki with its web server. All that it stores is in its database.
    properties:
      title: {type: string}
      language: {type: string, default: en}
      public: {type: boolean, default: false}
      address: {type: string, description: The address at which people reach it.}
      admin_password: {type: string}
      database_address: {type: string}
      database_password: {type: string}
    capabilities:
      site:
        type: Endpoint
        properties:
          protocol: {default: http}
          url_path: {default: /mediawiki/}
    requirements:
      - database:
          capability: Endpoint.Database
          node: WikiDatabase
          relationship: ConnectsTo
          count_range: [1, 1]
    interfaces:
      Standard:
        operations:
          create: ../scripts/install-wiki.sh
          configure:
            implementation: ../scripts/configure-wiki.sh
            inputs:
              title: {$get_property: [SELF, title]}
              language: {$get_property: [SELF, language]}
              public: {$get_property: [SELF, public]}
              address: {$get_property: [SELF, address]}
              admin_password: {$get_property: [SELF, admin_password]}
              database_address: {$get_property: [SELF, database_address]}
              database_password: {$get_property: [SELF, database_password]}

  MariaDB:
    derived_from: DBMS
    interfaces:
      Standard:
        operations:
          create: ../scripts/install-database.sh

  WikiDatabase:
    derived_from: Database
    description: The database "wiki", with an account of the same name.
    properties:
      name: {value: wiki}
      user: {value: wiki}
    interfaces:
      Standard:
        operations:
          create:
            implementation: ../scripts/create-database.sh
            inputs:
              password: {$get_property: [SELF, password]}
