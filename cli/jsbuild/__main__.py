from jsbuild.main import main

main()
