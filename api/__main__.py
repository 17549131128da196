from compoundry.api.cli import main

main()
