tosca_definitions_version: tosca_2_0

metadata:
  display_name: Virtual machine
  summary: A Linux server of the size that you choose, with a data disk if you want one.
  category: Compute
  icon: server
  keywords: vm server linux ubuntu debian rocky instance
  order: 1
  sections:
    Size: You can change this later.
    System: ""
    Data disk: A second disk, at /data, keeps your files apart from the system.
  presets:
    small:
      description: 1 processor and 2 GB, for trying things out.
      values: {processors: 1, memory: 2 GB, system_disk: 20 GB}
    medium:
      description: 4 processors and 8 GB, for most applications.
      values: {processors: 4, memory: 8 GB, system_disk: 40 GB}
    large:
      description: 16 processors and 64 GB, for databases and builds.
      values: {processors: 16, memory: 64 GB, system_disk: 100 GB}

description: |
  A Linux server for your team, to install on whatever you like.

  - Start from a **preset**, or choose the processors, memory and disk yourself.
  - Pick Ubuntu, Debian or Rocky Linux.
  - Add a **data disk** now or later. It is formatted, and mounted at `/data`.

  The service's page shows the server's address once it has one. Sign in there with SSH, from a private network.

imports:
  - profile: org.oasis-open.simple:2.0

node_types:
  LinuxServer:
    derived_from: Compute
    properties:
      user_data: {type: string, description: What cloud-init does at the first start.}

service_template:
  inputs:
    processors:
      type: integer
      default: 2
      validation: {$valid_values: [$value, [1, 2, 4, 8, 16]]}
      metadata: {section: Size}
    memory:
      type: scalar-unit.size
      description: Most small applications are content with 4 GB.
      default: 4 GB
      validation:
        $and: [{$greater_or_equal: [$value, 1 GB]}, {$less_or_equal: [$value, 64 GB]}]
      metadata: {section: Size}
    system_disk:
      type: scalar-unit.size
      default: 20 GB
      validation:
        $and: [{$greater_or_equal: [$value, 10 GB]}, {$less_or_equal: [$value, 500 GB]}]
      metadata: {section: Size}
    distribution:
      type: string
      default: ubuntu
      validation: {$valid_values: [$value, [ubuntu, debian, rocky]]}
      metadata:
        label: Operating system
        section: System
        control: radio
        choices: {ubuntu: Ubuntu, debian: Debian, rocky: Rocky Linux}
    ssh_key:
      type: string
      description: The line in a file such as ~/.ssh/id_ed25519.pub. Without one, only the cloud's own key lets you in.
      default: ""
      validation: {$matches: [$value, "^((ssh|ecdsa|sk)-[a-z0-9@.-]+ [A-Za-z0-9+/]+=*( [ -&(-~]*)?)?$"]}
      metadata:
        label: Public SSH key
        section: System
        control: text
        placeholder: ssh-ed25519 AAAAC3Nza you@example.org
    data_disks:
      type: integer
      default: 0
      validation: {$valid_values: [$value, [0, 1]]}
      metadata:
        label: Add a data disk
        section: Data disk
        control: radio
        choices: {0: "No", 1: "Yes"}
    data_size:
      type: scalar-unit.size
      default: 100 GB
      validation:
        $and: [{$greater_or_equal: [$value, 1 GB]}, {$less_or_equal: [$value, 4 TB]}]
      metadata: {label: Size of the data disk, section: Data disk, when: data_disks == 1}

  node_templates:
    server:
      type: LinuxServer
      properties:
        # This is the same with and without a data disk, so that adding one keeps the machine.
        # A cloud's disk is known by the id in its serial number, and is formatted only if it is blank.
        user_data:
          $concat:
            - |
              #cloud-config
              write_files:
                - path: /etc/udev/rules.d/90-data-disk.rules
                  content: >
                    ACTION!="remove", SUBSYSTEM=="block", ENV{DEVTYPE}=="disk", ENV{ID_SERIAL}=="*????????-????-????-*",
                    ENV{ID_PART_TABLE_TYPE}=="", SYMLINK+="data-disk", ENV{SYSTEMD_WANTS}+="data.mount"
                - path: /etc/fstab
                  append: true
                  content: |
                    /dev/data-disk /data ext4 noauto,nofail,x-systemd.makefs,x-systemd.growfs 0 0
              runcmd:
                - systemctl daemon-reload
                - udevadm control --reload
                - udevadm trigger --subsystem-match=block
            - "ssh_authorized_keys: ['"
            - {$get_input: ssh_key}
            - "']"
      capabilities:
        endpoint:
          properties: {port: 22}
        host:
          properties:
            num_cpus: {$get_input: processors}
            mem_size: {$get_input: memory}
            disk_size: {$get_input: system_disk}
        os:
          properties:
            type: linux
            distribution: {$get_input: distribution}
      requirements:
        - local_storage:
            node: data_disk
            count: {$get_input: data_disks}
            relationship:
              type: AttachesTo
              properties:
                location: /data

    # A count of 0 or 1 is how a node becomes optional.
    data_disk:
      type: Storage.BlockStorage
      count: {$get_input: data_disks}
      properties:
        size: {$get_input: data_size}

  outputs:
    address:
      description: The address at which your team reaches the server.
      type: string
      value: {$get_attribute: [server, private_address]}
    operating_system:
      type: string
      value: {$get_input: distribution}
