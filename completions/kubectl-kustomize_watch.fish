# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_kubectl_kustomize_watch_global_optspecs
    string join \n h/help V/version
end

function __fish_kubectl_kustomize_watch_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_kubectl_kustomize_watch_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_kubectl_kustomize_watch_using_subcommand
    set -l cmd (__fish_kubectl_kustomize_watch_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_needs_command" -s h -l help -d 'Print help'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_needs_command" -s V -l version -d 'Print version'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_needs_command" -f -a "watch" -d 'Apply, and again whenever a file or a variable changes (the default)'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_needs_command" -f -a "apply" -d 'Apply once'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_needs_command" -f -a "build" -d 'Print the objects'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_needs_command" -f -a "diff" -d 'Show what apply would change, or what has changed since --base; exits with 1 if anything, and 2 on failure'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_needs_command" -f -a "vars" -d 'List each variable with its value, its source and the objects that use it'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_needs_command" -f -a "check" -d 'Render every cluster under a folder with no cluster and no keys; exits with 1 if Flux would fail'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_needs_command" -f -a "blame" -d 'Print an object with the file and line that each value comes from'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_needs_command" -f -a "export" -d 'Write rendered manifests that Flux can be pointed at, with no secret in the clear'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_needs_command" -f -a "status" -d 'List what has been applied to a cluster, with its health, and the holds'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_needs_command" -f -a "delete" -d 'Delete what was created, and undo what was patched'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_needs_command" -f -a "release" -d 'Hand a suspended Kustomization back to Flux'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_needs_command" -f -a "completion" -d 'Print the completion script for a shell'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_needs_command" -f -a "link" -d 'Link this program as a Flux plugin, and as kubectl\'s completion helper'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -s o -l output -d 'With json, one event a line' -r -f -a "text\t''
json\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l poll -d 'Look at the files this often, instead of waiting for events' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l local-sources -d 'Folders that stand for Flux sources in other repositories' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l kustomization-file -d 'Use the Flux Kustomization in this file, as it is written' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l kustomization -d 'Pick one of several; @PATH names a file or folder that it comes through' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l substitute-from -d 'Read variables from configmap/NAME or secret/NAME in the cluster' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l source-root -d 'The top of Flux\'s source [default: DIR less spec.path, or the Git root]' -r -f -a "(__fish_complete_directories)"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l set -d 'Define a variable, over all other sources' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l env-file -d 'Read variables from lines of NAME=VALUE' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l vars-file -d 'Read variables from a ConfigMap or Secret manifest, in place of the one of its name' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l build-metadata -d 'Add these, in place of the kustomization\'s buildMetadata' -r -f -a "originAnnotations\t''
transformerAnnotations\t''
managedByLabel\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l duplicates -d 'What to do with an object that is defined twice' -r -f -a "error\t''
identical\t''
skip\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l load-restrictor -d 'Which files a kustomization may read [default: its own, or all of a Flux source]' -r -f -a "LoadRestrictionsRootOnly\t''
LoadRestrictionsNone\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l helm-command -d 'The helm program' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l image -d 'Use REF in each container whose image is NAME' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l images-file -d 'Read lines of NAME=REF from a file, such as one that your build writes' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l target-namespace -d 'Put all objects in this namespace, as a copy with an inventory of its own' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l prune -d 'Delete the objects that we created and that are no longer rendered [default: spec.prune]' -r -f -a "true\t''
false\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l wait -d 'Wait for the rollouts; a watch shows them and does not wait [default: spec.wait]' -r -f -a "true\t''
false\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l timeout -d 'How long a rollout may take [default: as in Flux, or 5m with no spec]' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l field-manager -d 'The manager that owns the applied fields' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l inventory -d 'Know the objects by this name, and not by the repository and folder' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l inventory-namespace -d 'Where the inventory is kept [default: where most of the objects go]' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l kubeconfig -d 'The kubeconfig file [default: $KUBECONFIG, or ~/.kube/config]' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l context -d 'The kubeconfig\'s context' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -s n -l namespace -d 'The namespace of the objects that have none' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l as -d 'The user to act as' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l as-group -d 'A group to act as' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l request-timeout -d 'How long one request may take; 0 is for ever [default: 30s]' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l as-uid -d 'The uid to act as' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l cluster -d 'The kubeconfig\'s cluster' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l user -d 'The kubeconfig\'s user' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l token -d 'A bearer token' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l certificate-authority -d 'The certificate of the server\'s authority' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l client-certificate -d 'The client\'s certificate' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l client-key -d 'The client\'s key' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l tls-server-name -d 'The name to expect in the server\'s certificate' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l insecure-skip-tls-verify -d 'Accept any certificate' -r -f -a "true\t''
false\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l cache-dir -d 'kubectl\'s cache of discovery, which is not used here' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -s v -l verbose -d 'List the unchanged objects too'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -s y -l yes -d 'Agree to a cluster that is not local, and to pruning over a third of the objects'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l logs -d 'Show the logs of the Pods'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l mend-drift -d 'Apply an object again as soon as somebody else has changed or deleted it'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -s r -l recursive -d 'Also take the Flux Kustomizations among the objects, and theirs'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l no-flux -d 'Use no Flux Kustomization'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l offline -d 'Take variables from the repository and remote bases from the cache'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l allow-unset -d 'Take a variable that is not set as empty, as Flux did before 2.9'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l substitute-secrets -d 'Also substitute inside the content of a secretGenerator, which Flux cannot'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l overlay -d 'Run the Flux spec on top of the folder\'s kustomization, and not inside it'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l enable-helm -d 'Render helmCharts with helm'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l enable-exec -d 'Run exec KRM functions'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l enable-alpha-plugins -d 'kustomize asks for this beside --enable-exec, so scripts have it'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l decrypt -d 'Decrypt with sops even when no Flux spec asks for it'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l no-decrypt -d 'Never run sops, and put placeholders for encrypted values and for variables that only the cluster has'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l no-rehash -d 'Keep the suffixes from before substitution, as Flux does'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l roll-unhashed -d 'Put a checksum on Pod templates that use a ConfigMap or Secret with a fixed name'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l warnings-as-errors -d 'Fail if the render has any warning'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l force -d 'Delete and create again an object whose immutable field has changed'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l force-conflicts -d 'Take over the fields that another manager owns'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l suspend -d 'Hold the Flux Kustomization that owns the objects, so that it does not undo the changes'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l no-inventory -d 'Keep no inventory, and so never prune'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l delete-protected -d 'Allow Namespaces, volumes, their claims and CustomResourceDefinitions to be deleted'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -l disable-compression -d 'Ask for responses that are not compressed'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand watch" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -s o -l output -d 'With json, one event a line' -r -f -a "text\t''
json\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l dry-run -d 'Let the server judge everything, and change nothing' -r -f -a "server\t''
none\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l local-sources -d 'Folders that stand for Flux sources in other repositories' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l kustomization-file -d 'Use the Flux Kustomization in this file, as it is written' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l kustomization -d 'Pick one of several; @PATH names a file or folder that it comes through' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l substitute-from -d 'Read variables from configmap/NAME or secret/NAME in the cluster' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l source-root -d 'The top of Flux\'s source [default: DIR less spec.path, or the Git root]' -r -f -a "(__fish_complete_directories)"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l set -d 'Define a variable, over all other sources' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l env-file -d 'Read variables from lines of NAME=VALUE' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l vars-file -d 'Read variables from a ConfigMap or Secret manifest, in place of the one of its name' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l build-metadata -d 'Add these, in place of the kustomization\'s buildMetadata' -r -f -a "originAnnotations\t''
transformerAnnotations\t''
managedByLabel\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l duplicates -d 'What to do with an object that is defined twice' -r -f -a "error\t''
identical\t''
skip\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l load-restrictor -d 'Which files a kustomization may read [default: its own, or all of a Flux source]' -r -f -a "LoadRestrictionsRootOnly\t''
LoadRestrictionsNone\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l helm-command -d 'The helm program' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l image -d 'Use REF in each container whose image is NAME' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l images-file -d 'Read lines of NAME=REF from a file, such as one that your build writes' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l target-namespace -d 'Put all objects in this namespace, as a copy with an inventory of its own' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l prune -d 'Delete the objects that we created and that are no longer rendered [default: spec.prune]' -r -f -a "true\t''
false\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l wait -d 'Wait for the rollouts; a watch shows them and does not wait [default: spec.wait]' -r -f -a "true\t''
false\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l timeout -d 'How long a rollout may take [default: as in Flux, or 5m with no spec]' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l field-manager -d 'The manager that owns the applied fields' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l inventory -d 'Know the objects by this name, and not by the repository and folder' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l inventory-namespace -d 'Where the inventory is kept [default: where most of the objects go]' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l kubeconfig -d 'The kubeconfig file [default: $KUBECONFIG, or ~/.kube/config]' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l context -d 'The kubeconfig\'s context' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -s n -l namespace -d 'The namespace of the objects that have none' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l as -d 'The user to act as' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l as-group -d 'A group to act as' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l request-timeout -d 'How long one request may take; 0 is for ever [default: 30s]' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l as-uid -d 'The uid to act as' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l cluster -d 'The kubeconfig\'s cluster' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l user -d 'The kubeconfig\'s user' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l token -d 'A bearer token' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l certificate-authority -d 'The certificate of the server\'s authority' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l client-certificate -d 'The client\'s certificate' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l client-key -d 'The client\'s key' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l tls-server-name -d 'The name to expect in the server\'s certificate' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l insecure-skip-tls-verify -d 'Accept any certificate' -r -f -a "true\t''
false\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l cache-dir -d 'kubectl\'s cache of discovery, which is not used here' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -s v -l verbose -d 'List the unchanged objects too'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -s r -l recursive -d 'Also take the Flux Kustomizations among the objects, and theirs'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l no-flux -d 'Use no Flux Kustomization'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l offline -d 'Take variables from the repository and remote bases from the cache'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l allow-unset -d 'Take a variable that is not set as empty, as Flux did before 2.9'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l substitute-secrets -d 'Also substitute inside the content of a secretGenerator, which Flux cannot'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l overlay -d 'Run the Flux spec on top of the folder\'s kustomization, and not inside it'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l enable-helm -d 'Render helmCharts with helm'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l enable-exec -d 'Run exec KRM functions'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l enable-alpha-plugins -d 'kustomize asks for this beside --enable-exec, so scripts have it'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l decrypt -d 'Decrypt with sops even when no Flux spec asks for it'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l no-decrypt -d 'Never run sops, and put placeholders for encrypted values and for variables that only the cluster has'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l no-rehash -d 'Keep the suffixes from before substitution, as Flux does'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l roll-unhashed -d 'Put a checksum on Pod templates that use a ConfigMap or Secret with a fixed name'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l warnings-as-errors -d 'Fail if the render has any warning'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l force -d 'Delete and create again an object whose immutable field has changed'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l force-conflicts -d 'Take over the fields that another manager owns'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l suspend -d 'Hold the Flux Kustomization that owns the objects, so that it does not undo the changes'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l no-inventory -d 'Keep no inventory, and so never prune'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l delete-protected -d 'Allow Namespaces, volumes, their claims and CustomResourceDefinitions to be deleted'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -l disable-compression -d 'Ask for responses that are not compressed'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand apply" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -s o -l output -d 'yaml, json, or a folder to write a file for each object in' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l local-sources -d 'Folders that stand for Flux sources in other repositories' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l kustomization-file -d 'Use the Flux Kustomization in this file, as it is written' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l kustomization -d 'Pick one of several; @PATH names a file or folder that it comes through' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l substitute-from -d 'Read variables from configmap/NAME or secret/NAME in the cluster' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l source-root -d 'The top of Flux\'s source [default: DIR less spec.path, or the Git root]' -r -f -a "(__fish_complete_directories)"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l set -d 'Define a variable, over all other sources' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l env-file -d 'Read variables from lines of NAME=VALUE' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l vars-file -d 'Read variables from a ConfigMap or Secret manifest, in place of the one of its name' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l build-metadata -d 'Add these, in place of the kustomization\'s buildMetadata' -r -f -a "originAnnotations\t''
transformerAnnotations\t''
managedByLabel\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l duplicates -d 'What to do with an object that is defined twice' -r -f -a "error\t''
identical\t''
skip\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l load-restrictor -d 'Which files a kustomization may read [default: its own, or all of a Flux source]' -r -f -a "LoadRestrictionsRootOnly\t''
LoadRestrictionsNone\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l helm-command -d 'The helm program' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l kube-version -d 'The version of Kubernetes that charts are told [default: the cluster\'s if diff asks one, or helm\'s]' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l api-versions -d 'More APIs that charts are told of, as GROUP/VERSION or GROUP/VERSION/KIND' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l image -d 'Use REF in each container whose image is NAME' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l images-file -d 'Read lines of NAME=REF from a file, such as one that your build writes' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l target-namespace -d 'Put all objects in this namespace, as a copy with an inventory of its own' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l kubeconfig -d 'The kubeconfig file [default: $KUBECONFIG, or ~/.kube/config]' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l context -d 'The kubeconfig\'s context' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -s n -l namespace -d 'The namespace of the objects that have none' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l as -d 'The user to act as' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l as-group -d 'A group to act as' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l request-timeout -d 'How long one request may take; 0 is for ever [default: 30s]' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l as-uid -d 'The uid to act as' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l cluster -d 'The kubeconfig\'s cluster' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l user -d 'The kubeconfig\'s user' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l token -d 'A bearer token' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l certificate-authority -d 'The certificate of the server\'s authority' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l client-certificate -d 'The client\'s certificate' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l client-key -d 'The client\'s key' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l tls-server-name -d 'The name to expect in the server\'s certificate' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l insecure-skip-tls-verify -d 'Accept any certificate' -r -f -a "true\t''
false\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l cache-dir -d 'kubectl\'s cache of discovery, which is not used here' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -s r -l recursive -d 'Also take the Flux Kustomizations among the objects, and theirs'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l keep-going -d 'Print what did render although a Kustomization has failed; the exit status is still 1'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l owner-labels -d 'Add the labels by which Flux names the Kustomization of each object'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l no-flux -d 'Use no Flux Kustomization'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l offline -d 'Take variables from the repository and remote bases from the cache'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l allow-unset -d 'Take a variable that is not set as empty, as Flux did before 2.9'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l substitute-secrets -d 'Also substitute inside the content of a secretGenerator, which Flux cannot'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l overlay -d 'Run the Flux spec on top of the folder\'s kustomization, and not inside it'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l enable-helm -d 'Render helmCharts with helm'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l enable-exec -d 'Run exec KRM functions'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l enable-alpha-plugins -d 'kustomize asks for this beside --enable-exec, so scripts have it'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l decrypt -d 'Decrypt with sops even when no Flux spec asks for it'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l no-decrypt -d 'Never run sops, and put placeholders for encrypted values and for variables that only the cluster has'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l no-rehash -d 'Keep the suffixes from before substitution, as Flux does'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l roll-unhashed -d 'Put a checksum on Pod templates that use a ConfigMap or Secret with a fixed name'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l warnings-as-errors -d 'Fail if the render has any warning'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l disable-compression -d 'Ask for responses that are not compressed'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -l charts -d 'Also render the chart of each HelmRelease, with helm'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand build" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l base -d 'Compare every cluster under DIR with this Git revision, and ask no cluster; a branch stands for its merge base' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -s o -l output -d 'With json, one event a line; with markdown and --base, a comment for a pull request' -r -f -a "text\t''
json\t''
markdown\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l local-sources -d 'Folders that stand for Flux sources in other repositories' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l kustomization-file -d 'Use the Flux Kustomization in this file, as it is written' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l kustomization -d 'Pick one of several; @PATH names a file or folder that it comes through' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l substitute-from -d 'Read variables from configmap/NAME or secret/NAME in the cluster' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l source-root -d 'The top of Flux\'s source [default: DIR less spec.path, or the Git root]' -r -f -a "(__fish_complete_directories)"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l set -d 'Define a variable, over all other sources' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l env-file -d 'Read variables from lines of NAME=VALUE' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l vars-file -d 'Read variables from a ConfigMap or Secret manifest, in place of the one of its name' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l build-metadata -d 'Add these, in place of the kustomization\'s buildMetadata' -r -f -a "originAnnotations\t''
transformerAnnotations\t''
managedByLabel\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l duplicates -d 'What to do with an object that is defined twice' -r -f -a "error\t''
identical\t''
skip\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l load-restrictor -d 'Which files a kustomization may read [default: its own, or all of a Flux source]' -r -f -a "LoadRestrictionsRootOnly\t''
LoadRestrictionsNone\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l helm-command -d 'The helm program' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l kube-version -d 'The version of Kubernetes that charts are told [default: the cluster\'s if diff asks one, or helm\'s]' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l api-versions -d 'More APIs that charts are told of, as GROUP/VERSION or GROUP/VERSION/KIND' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l image -d 'Use REF in each container whose image is NAME' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l images-file -d 'Read lines of NAME=REF from a file, such as one that your build writes' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l target-namespace -d 'Put all objects in this namespace, as a copy with an inventory of its own' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l prune -d 'Delete the objects that we created and that are no longer rendered [default: spec.prune]' -r -f -a "true\t''
false\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l wait -d 'Wait for the rollouts; a watch shows them and does not wait [default: spec.wait]' -r -f -a "true\t''
false\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l timeout -d 'How long a rollout may take [default: as in Flux, or 5m with no spec]' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l field-manager -d 'The manager that owns the applied fields' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l inventory -d 'Know the objects by this name, and not by the repository and folder' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l inventory-namespace -d 'Where the inventory is kept [default: where most of the objects go]' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l kubeconfig -d 'The kubeconfig file [default: $KUBECONFIG, or ~/.kube/config]' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l context -d 'The kubeconfig\'s context' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -s n -l namespace -d 'The namespace of the objects that have none' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l as -d 'The user to act as' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l as-group -d 'A group to act as' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l request-timeout -d 'How long one request may take; 0 is for ever [default: 30s]' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l as-uid -d 'The uid to act as' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l cluster -d 'The kubeconfig\'s cluster' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l user -d 'The kubeconfig\'s user' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l token -d 'A bearer token' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l certificate-authority -d 'The certificate of the server\'s authority' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l client-certificate -d 'The client\'s certificate' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l client-key -d 'The client\'s key' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l tls-server-name -d 'The name to expect in the server\'s certificate' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l insecure-skip-tls-verify -d 'Accept any certificate' -r -f -a "true\t''
false\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l cache-dir -d 'kubectl\'s cache of discovery, which is not used here' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -s r -l recursive -d 'Also take the Flux Kustomizations among the objects, and theirs'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l no-flux -d 'Use no Flux Kustomization'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l offline -d 'Take variables from the repository and remote bases from the cache'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l allow-unset -d 'Take a variable that is not set as empty, as Flux did before 2.9'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l substitute-secrets -d 'Also substitute inside the content of a secretGenerator, which Flux cannot'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l overlay -d 'Run the Flux spec on top of the folder\'s kustomization, and not inside it'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l enable-helm -d 'Render helmCharts with helm'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l enable-exec -d 'Run exec KRM functions'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l enable-alpha-plugins -d 'kustomize asks for this beside --enable-exec, so scripts have it'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l decrypt -d 'Decrypt with sops even when no Flux spec asks for it'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l no-decrypt -d 'Never run sops, and put placeholders for encrypted values and for variables that only the cluster has'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l no-rehash -d 'Keep the suffixes from before substitution, as Flux does'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l roll-unhashed -d 'Put a checksum on Pod templates that use a ConfigMap or Secret with a fixed name'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l warnings-as-errors -d 'Fail if the render has any warning'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l force -d 'Delete and create again an object whose immutable field has changed'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l force-conflicts -d 'Take over the fields that another manager owns'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l suspend -d 'Hold the Flux Kustomization that owns the objects, so that it does not undo the changes'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l no-inventory -d 'Keep no inventory, and so never prune'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l delete-protected -d 'Allow Namespaces, volumes, their claims and CustomResourceDefinitions to be deleted'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l disable-compression -d 'Ask for responses that are not compressed'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -l charts -d 'Also render the chart of each HelmRelease, with helm'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand diff" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -s o -l output -d 'A table, or a JSON list' -r -f -a "text\t''
json\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l local-sources -d 'Folders that stand for Flux sources in other repositories' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l kustomization-file -d 'Use the Flux Kustomization in this file, as it is written' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l kustomization -d 'Pick one of several; @PATH names a file or folder that it comes through' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l substitute-from -d 'Read variables from configmap/NAME or secret/NAME in the cluster' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l source-root -d 'The top of Flux\'s source [default: DIR less spec.path, or the Git root]' -r -f -a "(__fish_complete_directories)"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l set -d 'Define a variable, over all other sources' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l env-file -d 'Read variables from lines of NAME=VALUE' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l vars-file -d 'Read variables from a ConfigMap or Secret manifest, in place of the one of its name' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l build-metadata -d 'Add these, in place of the kustomization\'s buildMetadata' -r -f -a "originAnnotations\t''
transformerAnnotations\t''
managedByLabel\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l duplicates -d 'What to do with an object that is defined twice' -r -f -a "error\t''
identical\t''
skip\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l load-restrictor -d 'Which files a kustomization may read [default: its own, or all of a Flux source]' -r -f -a "LoadRestrictionsRootOnly\t''
LoadRestrictionsNone\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l helm-command -d 'The helm program' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l kubeconfig -d 'The kubeconfig file [default: $KUBECONFIG, or ~/.kube/config]' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l context -d 'The kubeconfig\'s context' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -s n -l namespace -d 'The namespace of the objects that have none' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l as -d 'The user to act as' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l as-group -d 'A group to act as' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l request-timeout -d 'How long one request may take; 0 is for ever [default: 30s]' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l as-uid -d 'The uid to act as' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l cluster -d 'The kubeconfig\'s cluster' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l user -d 'The kubeconfig\'s user' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l token -d 'A bearer token' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l certificate-authority -d 'The certificate of the server\'s authority' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l client-certificate -d 'The client\'s certificate' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l client-key -d 'The client\'s key' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l tls-server-name -d 'The name to expect in the server\'s certificate' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l insecure-skip-tls-verify -d 'Accept any certificate' -r -f -a "true\t''
false\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l cache-dir -d 'kubectl\'s cache of discovery, which is not used here' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -s r -l recursive -d 'Also take the Flux Kustomizations among the objects, and theirs'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l no-flux -d 'Use no Flux Kustomization'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l offline -d 'Take variables from the repository and remote bases from the cache'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l allow-unset -d 'Take a variable that is not set as empty, as Flux did before 2.9'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l substitute-secrets -d 'Also substitute inside the content of a secretGenerator, which Flux cannot'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l overlay -d 'Run the Flux spec on top of the folder\'s kustomization, and not inside it'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l enable-helm -d 'Render helmCharts with helm'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l enable-exec -d 'Run exec KRM functions'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l enable-alpha-plugins -d 'kustomize asks for this beside --enable-exec, so scripts have it'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l decrypt -d 'Decrypt with sops even when no Flux spec asks for it'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l no-decrypt -d 'Never run sops, and put placeholders for encrypted values and for variables that only the cluster has'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l no-rehash -d 'Keep the suffixes from before substitution, as Flux does'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l roll-unhashed -d 'Put a checksum on Pod templates that use a ConfigMap or Secret with a fixed name'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l warnings-as-errors -d 'Fail if the render has any warning'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -l disable-compression -d 'Ask for responses that are not compressed'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand vars" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand check" -s o -l output -d 'With json, one event a line; with github, annotations for a pull request' -r -f -a "text\t''
json\t''
github\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand check" -l allow -d 'Do not report the errors and warnings that have these codes' -r -f -a "other\t''
invalid-yaml\t''
missing-file\t''
merge-conflict\t''
duplicate-object\t''
build-failed\t''
not-cached\t''
unmatched-patch\t''
unmatched-image\t''
unused-flag\t''
unlisted-manifest\t''
shared-object\t''
unused-var\t''
lenient-kustomization\t''
dangling-reference\t''
invalid-spec\t''
unknown-field\t''
unhonoured-field\t''
unclear-kustomization\t''
missing-path\t''
invalid-source\t''
other-source\t''
suspended-parent\t''
misplaced-root\t''
assumed-cluster\t''
source-top\t''
left-out-of-source\t''
ignored-link\t''
missing-dependency\t''
circular-dependency\t''
owned-twice\t''
no-namespace\t''
unset-variable\t''
missing-variables\t''
invalid-variables\t''
variables-differ\t''
substitution-failed\t''
not-substituted\t''
altered-value\t''
stale-config\t''
outdated-fix\t''
secret-in-annotation\t''
decryption-failed\t''
still-encrypted\t''
partial-render\t''
chart-unavailable\t''
chart-failed\t''
missing-values\t''
unbumped-chart\t''
plain-secret\t''
only-in-cluster\t''
not-exportable\t''
unexported-reference\t''
unreachable\t''
refused\t''
conflict\t''
immutable-field\t''
autoscaled\t''
server-warning\t''
not-checked\t''
not-pruned\t''
recreation\t''
other-run\t''
failed-pod\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand check" -l local-sources -d 'Folders that stand for Flux sources in other repositories' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand check" -l source-root -d 'The top of Flux\'s source [default: DIR less spec.path, or the Git root]' -r -f -a "(__fish_complete_directories)"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand check" -l set -d 'Define a variable, over all other sources' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand check" -l env-file -d 'Read variables from lines of NAME=VALUE' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand check" -l vars-file -d 'Read variables from a ConfigMap or Secret manifest, in place of the one of its name' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand check" -l build-metadata -d 'Add these, in place of the kustomization\'s buildMetadata' -r -f -a "originAnnotations\t''
transformerAnnotations\t''
managedByLabel\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand check" -l duplicates -d 'What to do with an object that is defined twice' -r -f -a "error\t''
identical\t''
skip\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand check" -l load-restrictor -d 'Which files a kustomization may read [default: its own, or all of a Flux source]' -r -f -a "LoadRestrictionsRootOnly\t''
LoadRestrictionsNone\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand check" -l helm-command -d 'The helm program' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand check" -l kube-version -d 'The version of Kubernetes that charts are told [default: the cluster\'s if diff asks one, or helm\'s]' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand check" -l api-versions -d 'More APIs that charts are told of, as GROUP/VERSION or GROUP/VERSION/KIND' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand check" -l fix -d 'Write patches that make Flux restart workloads when a variable of their configuration changes'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand check" -l dry-run -d 'Print the fix as a diff for git apply, and change nothing'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand check" -l offline -d 'Take variables from the repository and remote bases from the cache'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand check" -l allow-unset -d 'Take a variable that is not set as empty, as Flux did before 2.9'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand check" -l substitute-secrets -d 'Also substitute inside the content of a secretGenerator, which Flux cannot'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand check" -l overlay -d 'Run the Flux spec on top of the folder\'s kustomization, and not inside it'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand check" -l enable-helm -d 'Render helmCharts with helm'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand check" -l enable-exec -d 'Run exec KRM functions'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand check" -l enable-alpha-plugins -d 'kustomize asks for this beside --enable-exec, so scripts have it'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand check" -l decrypt -d 'Decrypt with sops even when no Flux spec asks for it'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand check" -l no-decrypt -d 'Never run sops, and put placeholders for encrypted values and for variables that only the cluster has'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand check" -l no-rehash -d 'Keep the suffixes from before substitution, as Flux does'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand check" -l roll-unhashed -d 'Put a checksum on Pod templates that use a ConfigMap or Secret with a fixed name'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand check" -l warnings-as-errors -d 'Fail if the render has any warning'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand check" -l charts -d 'Also render the chart of each HelmRelease, with helm'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand check" -s h -l help -d 'Print help'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand blame" -l field -d 'Show each step that set or removed this field, such as spec.template.spec.containers[name=web].image' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand blame" -s n -l namespace -d 'The object\'s namespace' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand blame" -s o -l output -d 'With json, one event a line' -r -f -a "text\t''
json\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand blame" -l local-sources -d 'Folders that stand for Flux sources in other repositories' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand blame" -l kustomization-file -d 'Use the Flux Kustomization in this file, as it is written' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand blame" -l kustomization -d 'Pick one of several; @PATH names a file or folder that it comes through' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand blame" -l source-root -d 'The top of Flux\'s source [default: DIR less spec.path, or the Git root]' -r -f -a "(__fish_complete_directories)"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand blame" -l set -d 'Define a variable, over all other sources' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand blame" -l env-file -d 'Read variables from lines of NAME=VALUE' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand blame" -l vars-file -d 'Read variables from a ConfigMap or Secret manifest, in place of the one of its name' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand blame" -l build-metadata -d 'Add these, in place of the kustomization\'s buildMetadata' -r -f -a "originAnnotations\t''
transformerAnnotations\t''
managedByLabel\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand blame" -l duplicates -d 'What to do with an object that is defined twice' -r -f -a "error\t''
identical\t''
skip\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand blame" -l load-restrictor -d 'Which files a kustomization may read [default: its own, or all of a Flux source]' -r -f -a "LoadRestrictionsRootOnly\t''
LoadRestrictionsNone\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand blame" -l helm-command -d 'The helm program' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand blame" -l kube-version -d 'The version of Kubernetes that charts are told [default: the cluster\'s if diff asks one, or helm\'s]' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand blame" -l api-versions -d 'More APIs that charts are told of, as GROUP/VERSION or GROUP/VERSION/KIND' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand blame" -l substitute-from -d 'Read variables from configmap/NAME or secret/NAME in the cluster' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand blame" -l no-flux -d 'Use no Flux Kustomization'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand blame" -l offline -d 'Take variables from the repository and remote bases from the cache'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand blame" -l allow-unset -d 'Take a variable that is not set as empty, as Flux did before 2.9'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand blame" -l substitute-secrets -d 'Also substitute inside the content of a secretGenerator, which Flux cannot'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand blame" -l overlay -d 'Run the Flux spec on top of the folder\'s kustomization, and not inside it'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand blame" -l enable-helm -d 'Render helmCharts with helm'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand blame" -l enable-exec -d 'Run exec KRM functions'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand blame" -l enable-alpha-plugins -d 'kustomize asks for this beside --enable-exec, so scripts have it'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand blame" -l decrypt -d 'Decrypt with sops even when no Flux spec asks for it'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand blame" -l no-decrypt -d 'Never run sops, and put placeholders for encrypted values and for variables that only the cluster has'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand blame" -l no-rehash -d 'Keep the suffixes from before substitution, as Flux does'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand blame" -l roll-unhashed -d 'Put a checksum on Pod templates that use a ConfigMap or Secret with a fixed name'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand blame" -l warnings-as-errors -d 'Fail if the render has any warning'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand blame" -l charts -d 'Also render the chart of each HelmRelease, with helm'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand blame" -s h -l help -d 'Print help'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand export" -s o -l output -d 'A folder that is new, empty, or an earlier export' -r -f -a "(__fish_complete_directories)"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand export" -l local-sources -d 'Folders that stand for Flux sources in other repositories' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand export" -l path-prefix -d 'Where FOLDER will be in the source [default: its top]' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand export" -l source-ref -d 'The Flux source that will serve the export [default: that of the first Kustomization]' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand export" -l allow -d 'Do not report the warnings that have these codes; plain-secret exports Secrets that are not encrypted' -r -f -a "other\t''
invalid-yaml\t''
missing-file\t''
merge-conflict\t''
duplicate-object\t''
build-failed\t''
not-cached\t''
unmatched-patch\t''
unmatched-image\t''
unused-flag\t''
unlisted-manifest\t''
shared-object\t''
unused-var\t''
lenient-kustomization\t''
dangling-reference\t''
invalid-spec\t''
unknown-field\t''
unhonoured-field\t''
unclear-kustomization\t''
missing-path\t''
invalid-source\t''
other-source\t''
suspended-parent\t''
misplaced-root\t''
assumed-cluster\t''
source-top\t''
left-out-of-source\t''
ignored-link\t''
missing-dependency\t''
circular-dependency\t''
owned-twice\t''
no-namespace\t''
unset-variable\t''
missing-variables\t''
invalid-variables\t''
variables-differ\t''
substitution-failed\t''
not-substituted\t''
altered-value\t''
stale-config\t''
outdated-fix\t''
secret-in-annotation\t''
decryption-failed\t''
still-encrypted\t''
partial-render\t''
chart-unavailable\t''
chart-failed\t''
missing-values\t''
unbumped-chart\t''
plain-secret\t''
only-in-cluster\t''
not-exportable\t''
unexported-reference\t''
unreachable\t''
refused\t''
conflict\t''
immutable-field\t''
autoscaled\t''
server-warning\t''
not-checked\t''
not-pruned\t''
recreation\t''
other-run\t''
failed-pod\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand export" -l kustomization-file -d 'Use the Flux Kustomization in this file, as it is written' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand export" -l kustomization -d 'Pick one of several; @PATH names a file or folder that it comes through' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand export" -l substitute-from -d 'Read variables from configmap/NAME or secret/NAME in the cluster' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand export" -l source-root -d 'The top of Flux\'s source [default: DIR less spec.path, or the Git root]' -r -f -a "(__fish_complete_directories)"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand export" -l set -d 'Define a variable, over all other sources' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand export" -l env-file -d 'Read variables from lines of NAME=VALUE' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand export" -l vars-file -d 'Read variables from a ConfigMap or Secret manifest, in place of the one of its name' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand export" -l build-metadata -d 'Add these, in place of the kustomization\'s buildMetadata' -r -f -a "originAnnotations\t''
transformerAnnotations\t''
managedByLabel\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand export" -l duplicates -d 'What to do with an object that is defined twice' -r -f -a "error\t''
identical\t''
skip\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand export" -l load-restrictor -d 'Which files a kustomization may read [default: its own, or all of a Flux source]' -r -f -a "LoadRestrictionsRootOnly\t''
LoadRestrictionsNone\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand export" -l helm-command -d 'The helm program' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand export" -s r -l recursive -d 'Also take the Flux Kustomizations among the objects, and theirs'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand export" -l no-flux -d 'Use no Flux Kustomization'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand export" -l offline -d 'Take variables from the repository and remote bases from the cache'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand export" -l allow-unset -d 'Take a variable that is not set as empty, as Flux did before 2.9'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand export" -l substitute-secrets -d 'Also substitute inside the content of a secretGenerator, which Flux cannot'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand export" -l overlay -d 'Run the Flux spec on top of the folder\'s kustomization, and not inside it'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand export" -l enable-helm -d 'Render helmCharts with helm'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand export" -l enable-exec -d 'Run exec KRM functions'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand export" -l enable-alpha-plugins -d 'kustomize asks for this beside --enable-exec, so scripts have it'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand export" -l decrypt -d 'Decrypt with sops even when no Flux spec asks for it'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand export" -l no-decrypt -d 'Never run sops, and put placeholders for encrypted values and for variables that only the cluster has'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand export" -l no-rehash -d 'Keep the suffixes from before substitution, as Flux does'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand export" -l roll-unhashed -d 'Put a checksum on Pod templates that use a ConfigMap or Secret with a fixed name'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand export" -l warnings-as-errors -d 'Fail if the render has any warning'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand export" -s h -l help -d 'Print help'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand status" -s o -l output -d 'With json, one event a line' -r -f -a "text\t''
json\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand status" -l kubeconfig -d 'The kubeconfig file [default: $KUBECONFIG, or ~/.kube/config]' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand status" -l context -d 'The kubeconfig\'s context' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand status" -s n -l namespace -d 'The namespace of the objects that have none' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand status" -l as -d 'The user to act as' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand status" -l as-group -d 'A group to act as' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand status" -l request-timeout -d 'How long one request may take; 0 is for ever [default: 30s]' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand status" -l as-uid -d 'The uid to act as' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand status" -l cluster -d 'The kubeconfig\'s cluster' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand status" -l user -d 'The kubeconfig\'s user' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand status" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand status" -l token -d 'A bearer token' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand status" -l certificate-authority -d 'The certificate of the server\'s authority' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand status" -l client-certificate -d 'The client\'s certificate' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand status" -l client-key -d 'The client\'s key' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand status" -l tls-server-name -d 'The name to expect in the server\'s certificate' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand status" -l insecure-skip-tls-verify -d 'Accept any certificate' -r -f -a "true\t''
false\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand status" -l cache-dir -d 'kubectl\'s cache of discovery, which is not used here' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand status" -l disable-compression -d 'Ask for responses that are not compressed'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand status" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -s o -l output -d 'With json, one event a line' -r -f -a "text\t''
json\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l dry-run -d 'Let the server judge everything, and change nothing' -r -f -a "server\t''
none\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l local-sources -d 'Folders that stand for Flux sources in other repositories' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l kustomization-file -d 'Use the Flux Kustomization in this file, as it is written' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l kustomization -d 'Pick one of several; @PATH names a file or folder that it comes through' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l substitute-from -d 'Read variables from configmap/NAME or secret/NAME in the cluster' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l source-root -d 'The top of Flux\'s source [default: DIR less spec.path, or the Git root]' -r -f -a "(__fish_complete_directories)"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l set -d 'Define a variable, over all other sources' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l env-file -d 'Read variables from lines of NAME=VALUE' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l vars-file -d 'Read variables from a ConfigMap or Secret manifest, in place of the one of its name' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l build-metadata -d 'Add these, in place of the kustomization\'s buildMetadata' -r -f -a "originAnnotations\t''
transformerAnnotations\t''
managedByLabel\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l duplicates -d 'What to do with an object that is defined twice' -r -f -a "error\t''
identical\t''
skip\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l load-restrictor -d 'Which files a kustomization may read [default: its own, or all of a Flux source]' -r -f -a "LoadRestrictionsRootOnly\t''
LoadRestrictionsNone\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l helm-command -d 'The helm program' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l image -d 'Use REF in each container whose image is NAME' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l images-file -d 'Read lines of NAME=REF from a file, such as one that your build writes' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l target-namespace -d 'Put all objects in this namespace, as a copy with an inventory of its own' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l inventory -d 'Know the objects by this name, and not by the repository and folder' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l inventory-namespace -d 'Where the inventory is kept [default: where most of the objects go]' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l kubeconfig -d 'The kubeconfig file [default: $KUBECONFIG, or ~/.kube/config]' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l context -d 'The kubeconfig\'s context' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -s n -l namespace -d 'The namespace of the objects that have none' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l as -d 'The user to act as' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l as-group -d 'A group to act as' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l request-timeout -d 'How long one request may take; 0 is for ever [default: 30s]' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l as-uid -d 'The uid to act as' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l cluster -d 'The kubeconfig\'s cluster' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l user -d 'The kubeconfig\'s user' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l token -d 'A bearer token' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l certificate-authority -d 'The certificate of the server\'s authority' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l client-certificate -d 'The client\'s certificate' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l client-key -d 'The client\'s key' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l tls-server-name -d 'The name to expect in the server\'s certificate' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l insecure-skip-tls-verify -d 'Accept any certificate' -r -f -a "true\t''
false\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l cache-dir -d 'kubectl\'s cache of discovery, which is not used here' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -s y -l yes -d 'Do not ask'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -s r -l recursive -d 'Also take the Flux Kustomizations among the objects, and theirs'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l no-flux -d 'Use no Flux Kustomization'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l offline -d 'Take variables from the repository and remote bases from the cache'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l allow-unset -d 'Take a variable that is not set as empty, as Flux did before 2.9'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l substitute-secrets -d 'Also substitute inside the content of a secretGenerator, which Flux cannot'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l overlay -d 'Run the Flux spec on top of the folder\'s kustomization, and not inside it'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l enable-helm -d 'Render helmCharts with helm'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l enable-exec -d 'Run exec KRM functions'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l enable-alpha-plugins -d 'kustomize asks for this beside --enable-exec, so scripts have it'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l decrypt -d 'Decrypt with sops even when no Flux spec asks for it'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l no-decrypt -d 'Never run sops, and put placeholders for encrypted values and for variables that only the cluster has'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l no-rehash -d 'Keep the suffixes from before substitution, as Flux does'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l roll-unhashed -d 'Put a checksum on Pod templates that use a ConfigMap or Secret with a fixed name'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l warnings-as-errors -d 'Fail if the render has any warning'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l delete-protected -d 'Allow Namespaces, volumes, their claims and CustomResourceDefinitions to be deleted'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -l disable-compression -d 'Ask for responses that are not compressed'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand delete" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l local-sources -d 'Folders that stand for Flux sources in other repositories' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l kustomization-file -d 'Use the Flux Kustomization in this file, as it is written' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l kustomization -d 'Pick one of several; @PATH names a file or folder that it comes through' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l substitute-from -d 'Read variables from configmap/NAME or secret/NAME in the cluster' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l source-root -d 'The top of Flux\'s source [default: DIR less spec.path, or the Git root]' -r -f -a "(__fish_complete_directories)"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l set -d 'Define a variable, over all other sources' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l env-file -d 'Read variables from lines of NAME=VALUE' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l vars-file -d 'Read variables from a ConfigMap or Secret manifest, in place of the one of its name' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l build-metadata -d 'Add these, in place of the kustomization\'s buildMetadata' -r -f -a "originAnnotations\t''
transformerAnnotations\t''
managedByLabel\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l duplicates -d 'What to do with an object that is defined twice' -r -f -a "error\t''
identical\t''
skip\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l load-restrictor -d 'Which files a kustomization may read [default: its own, or all of a Flux source]' -r -f -a "LoadRestrictionsRootOnly\t''
LoadRestrictionsNone\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l helm-command -d 'The helm program' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l image -d 'Use REF in each container whose image is NAME' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l images-file -d 'Read lines of NAME=REF from a file, such as one that your build writes' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l target-namespace -d 'Put all objects in this namespace, as a copy with an inventory of its own' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l inventory -d 'Know the objects by this name, and not by the repository and folder' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l inventory-namespace -d 'Where the inventory is kept [default: where most of the objects go]' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l kubeconfig -d 'The kubeconfig file [default: $KUBECONFIG, or ~/.kube/config]' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l context -d 'The kubeconfig\'s context' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -s n -l namespace -d 'The namespace of the objects that have none' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l as -d 'The user to act as' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l as-group -d 'A group to act as' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l request-timeout -d 'How long one request may take; 0 is for ever [default: 30s]' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l as-uid -d 'The uid to act as' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l cluster -d 'The kubeconfig\'s cluster' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l user -d 'The kubeconfig\'s user' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -s s -l server -d 'The address of the API server' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l token -d 'A bearer token' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l certificate-authority -d 'The certificate of the server\'s authority' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l client-certificate -d 'The client\'s certificate' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l client-key -d 'The client\'s key' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l tls-server-name -d 'The name to expect in the server\'s certificate' -r
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l insecure-skip-tls-verify -d 'Accept any certificate' -r -f -a "true\t''
false\t''"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l cache-dir -d 'kubectl\'s cache of discovery, which is not used here' -r -F
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -s r -l recursive -d 'Also take the Flux Kustomizations among the objects, and theirs'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l no-flux -d 'Use no Flux Kustomization'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l offline -d 'Take variables from the repository and remote bases from the cache'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l allow-unset -d 'Take a variable that is not set as empty, as Flux did before 2.9'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l substitute-secrets -d 'Also substitute inside the content of a secretGenerator, which Flux cannot'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l overlay -d 'Run the Flux spec on top of the folder\'s kustomization, and not inside it'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l enable-helm -d 'Render helmCharts with helm'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l enable-exec -d 'Run exec KRM functions'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l enable-alpha-plugins -d 'kustomize asks for this beside --enable-exec, so scripts have it'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l decrypt -d 'Decrypt with sops even when no Flux spec asks for it'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l no-decrypt -d 'Never run sops, and put placeholders for encrypted values and for variables that only the cluster has'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l no-rehash -d 'Keep the suffixes from before substitution, as Flux does'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l roll-unhashed -d 'Put a checksum on Pod templates that use a ConfigMap or Secret with a fixed name'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l warnings-as-errors -d 'Fail if the render has any warning'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l delete-protected -d 'Allow Namespaces, volumes, their claims and CustomResourceDefinitions to be deleted'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -l disable-compression -d 'Ask for responses that are not compressed'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand release" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand completion" -s h -l help -d 'Print help'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand link" -l bin-dir -d 'A folder on the PATH for kubectl\'s completion helper [default: where the plugin is found]' -r -f -a "(__fish_complete_directories)"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand link" -l flux-dir -d 'Flux\'s folder of plugins [default: $FLUXCD_PLUGINS, or ~/.fluxcd/plugins]' -r -f -a "(__fish_complete_directories)"
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand link" -s h -l help -d 'Print help'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand help; and not __fish_seen_subcommand_from watch apply build diff vars check blame export status delete release completion link help" -f -a "watch" -d 'Apply, and again whenever a file or a variable changes (the default)'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand help; and not __fish_seen_subcommand_from watch apply build diff vars check blame export status delete release completion link help" -f -a "apply" -d 'Apply once'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand help; and not __fish_seen_subcommand_from watch apply build diff vars check blame export status delete release completion link help" -f -a "build" -d 'Print the objects'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand help; and not __fish_seen_subcommand_from watch apply build diff vars check blame export status delete release completion link help" -f -a "diff" -d 'Show what apply would change, or what has changed since --base; exits with 1 if anything, and 2 on failure'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand help; and not __fish_seen_subcommand_from watch apply build diff vars check blame export status delete release completion link help" -f -a "vars" -d 'List each variable with its value, its source and the objects that use it'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand help; and not __fish_seen_subcommand_from watch apply build diff vars check blame export status delete release completion link help" -f -a "check" -d 'Render every cluster under a folder with no cluster and no keys; exits with 1 if Flux would fail'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand help; and not __fish_seen_subcommand_from watch apply build diff vars check blame export status delete release completion link help" -f -a "blame" -d 'Print an object with the file and line that each value comes from'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand help; and not __fish_seen_subcommand_from watch apply build diff vars check blame export status delete release completion link help" -f -a "export" -d 'Write rendered manifests that Flux can be pointed at, with no secret in the clear'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand help; and not __fish_seen_subcommand_from watch apply build diff vars check blame export status delete release completion link help" -f -a "status" -d 'List what has been applied to a cluster, with its health, and the holds'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand help; and not __fish_seen_subcommand_from watch apply build diff vars check blame export status delete release completion link help" -f -a "delete" -d 'Delete what was created, and undo what was patched'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand help; and not __fish_seen_subcommand_from watch apply build diff vars check blame export status delete release completion link help" -f -a "release" -d 'Hand a suspended Kustomization back to Flux'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand help; and not __fish_seen_subcommand_from watch apply build diff vars check blame export status delete release completion link help" -f -a "completion" -d 'Print the completion script for a shell'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand help; and not __fish_seen_subcommand_from watch apply build diff vars check blame export status delete release completion link help" -f -a "link" -d 'Link this program as a Flux plugin, and as kubectl\'s completion helper'
complete -c kubectl-kustomize_watch -n "__fish_kubectl_kustomize_watch_using_subcommand help; and not __fish_seen_subcommand_from watch apply build diff vars check blame export status delete release completion link help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
